/* Removes the flags that `strip` names. */
#ifndef ASNEEDED_REWRITE_STRIP_H
#define ASNEEDED_REWRITE_STRIP_H

#include "cmdline/edit.h"
#include "rules/rules.h"

/* A flag goes with its value. "-Wl,FLAG" also finds FLAG in a longer list, and after -Xlinker. */
Edits strip_edits(Arena *arena, const Command *command, const RuleSet *set);

/* The `strip foreign` of this set, or NULL. */
const Rule *strip_foreign_rule(const RuleSet *set);

#endif
