/* Which entries of a NEEDED list can go together without changing the process. */
#ifndef ASNEEDED_LOADER_REMOVAL_H
#define ASNEEDED_LOADER_REMOVAL_H

#include "loader/change.h"

typedef struct {
    bool goes;
    Change reason; /* why a candidate stays */
} Removal;

/*
 * `candidates` and the result have one element for each dependency of the subject. A library from
 * which the subject itself takes a symbol always stays, even if another would bring it in.
 */
Removal *removal_plan(Arena *arena, const Closure *closure, const bool *candidates);

/* The closure as it would be if the subject had these dependencies. */
Closure *removal_reload(Arena *arena, const Closure *closure, Dependencies dependencies);

#endif
