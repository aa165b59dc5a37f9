/*
 * Which NEEDED entries of a file can go, under the guarantee and the rules. The wrapper, `forbid
 * unused` and `trim` all ask here. The closure must have symbols.
 */
#ifndef ASNEEDED_JUDGE_UNUSED_H
#define ASNEEDED_JUDGE_UNUSED_H

#include "needed/removal.h"
#include "rules/rules.h"

/* Every entry that the rules do not hold, marked to go. The caller may hold more. */
Removals unused_candidates(Arena *arena, const Closure *closure, const RuleSet *set);

/* Keeps those of the candidates that have to stay. */
void unused_settle(Arena *arena, const Closure *closure, const RuleSet *set, Removals removals);

/* Both steps. */
Removals unused_plan(Arena *arena, const Closure *closure, const RuleSet *set);

/* What `system` vouches for, as Assurances.inert. */
const bool *unused_inert(Arena *arena, const Closure *closure, const RuleSet *set);

/* The last `keep`, `pin` or `drop` that names a library by any of these names, or NULL. */
const Rule *unused_policy(const RuleSet *set, Strings names);

/* Whether the library has no code for others or of its own, and so only brings in what it needs. */
bool unused_only_forwards(const Binary *binary);

#endif
