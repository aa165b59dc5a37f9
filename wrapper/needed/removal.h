/* Which entries of a NEEDED list can go together without changing the process. */
#ifndef ASNEEDED_NEEDED_REMOVAL_H
#define ASNEEDED_NEEDED_REMOVAL_H

#include "elf/prune.h"
#include "needed/change.h"

/* What becomes of one entry, and why. */
typedef struct {
    const char *library;
    bool goes;
    bool forced;        /* `drop` names it: see Assurances.unwanted */
    const char *code;   /* the kind of reason, as the log names it */
    const char *reason; /* a clause */
} Removal;

/* One for each dependency of a closure's subject, in order. */
typedef VEC(Removal) Removals;

/*
 * Of the entries that are marked to go, keeps those that have to stay. One from which the subject
 * takes a symbol always does, with the code "used", even if another would bring the library in.
 */
void removal_settle(Arena *arena, const Closure *closure, Removals removals, const bool *inert);

/* The closure as it would be if the subject had these dependencies. */
Closure *removal_reload(Arena *arena, const Closure *closure, Dependencies dependencies);

/* The closure without the entries that go. */
const Closure *removal_result(Arena *arena, const Closure *closure, Removals removals);

/* What to take out of the file for that. */
Pruning removal_pruning(Arena *arena, const Closure *closure, Removals removals);

#endif
