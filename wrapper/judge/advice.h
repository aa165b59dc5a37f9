/* Advice that takes more than a look at the finding. */
#ifndef ASNEEDED_JUDGE_ADVICE_H
#define ASNEEDED_JUDGE_ADVICE_H

#include "loader/closure.h"
#include "rules/rules.h"

/*
 * How "defer" would keep `library`, which `user` needs, out of the process; NULL if it would not.
 * If the closure has no symbols, it is loaded again with them.
 */
const char *advise_deferral(Arena *arena, const Closure *closure, const RuleSet *set,
                            const Loaded *user, const Loaded *library);

#endif
