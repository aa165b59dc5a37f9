/*
 * The references that a simulation could bind elsewhere. One can only lose a definition whose
 * library has left, loads late, or has fallen behind another that has the name too. Most
 * simulations have few.
 */
#ifndef ASNEEDED_NEEDED_DOUBTS_H
#define ASNEEDED_NEEDED_DOUBTS_H

#include "needed/simulation.h"

typedef struct {
    const Loaded *user;
    const LateLoad *load; /* that brings the user, or that its stub makes; NULL for start-up */
    const Symbol *reference;
    Binding was;
    bool sole; /* as in Bound */
} Suspect;

typedef VEC(Suspect) SuspectList;

typedef struct {
    NameFilter names; /* zeroed if there is no such name */
    bool any_moved;   /* some library has left, or has changed its place */
    SuspectList all;
} Suspects;

Suspects suspects_find(const SimulatedProcess *sim);

/* False only if the name is sure to be found as it is today. The names of libraries count too. */
bool suspects_may_have(const Suspects *suspects, uint32_t hash);

/* Those of the objects that `load` brings. */
void suspects_add_load(const SimulatedProcess *sim, const Suspects *suspects, const LateLoad *load,
                     SuspectList *list);

#endif
