/*
 * What the plugins of a tree expect of whatever loads them. No file says which process that is, so
 * it may be any.
 */
#ifndef ASNEEDED_NEEDED_PLUGINS_H
#define ASNEEDED_NEEDED_PLUGINS_H

#include "needed/simulation.h"

/* Ready once `arena` is set. It lasts no longer than the store. */
typedef struct Plugins {
    Arena *arena;
    Map imports;      /* a symbol that a plugin leaves to its host, to that plugin's path */
    Map weak_imports; /* likewise, for one that it can load without */
    Map needs;        /* a library's name, to what the plugins that need it find by themselves */
} Plugins;

/* Adds the closure's subject. */
void plugins_add(Plugins *plugins, Arena *scratch, const Closure *closure);

#endif
