/* Removes the flags that `strip` names. */
#ifndef ASNEEDED_RULES_STRIP_H
#define ASNEEDED_RULES_STRIP_H

#include "rules/rules.h"

/* A flag goes with its value. "-Wl,FLAG" also finds FLAG in a longer list, and after -Xlinker. */
Edits strip_edits(Arena *arena, const Command *command, const RuleSet *set);

#endif
