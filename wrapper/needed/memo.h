/*
 * Remembers between links what the passes have found in a simulation. A build links against the
 * same libraries many times, and nearly all of the work is about the libraries alone.
 */
#ifndef ASNEEDED_NEEDED_MEMO_H
#define ASNEEDED_NEEDED_MEMO_H

#include "needed/simulation.h"

/* The simulation's name in the cache, or NULL if its result may depend on more than a name holds.
 */
const char *memo_key(const SimulatedProcess *sim);

/* Whether the result is known. `pass` is the index of the pass that found the change. */
bool memo_recall(const SimulatedProcess *sim, const char *key, Change *change, size_t *pass);

/* Call it after the passes have run. */
void memo_store(const SimulatedProcess *sim, const char *key, Change change, size_t pass);

#endif
