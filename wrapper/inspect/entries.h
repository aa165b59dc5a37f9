/* Asks the engine about a file that is any member of a process, as `cost` and `why` do. */
#ifndef ASNEEDED_INSPECT_ENTRIES_H
#define ASNEEDED_INSPECT_ENTRIES_H

#include "needed/verdict.h"

RuleSet entries_rules(Arena *arena, Rules *rules, const Loaded *file);

/* An entry goes when its own file is linked or trimmed, so it has to be idle there and here. */
Verdicts entries_decide(Arena *arena, Rules *rules, const Closure *closure, const Loaded *file);

#endif
