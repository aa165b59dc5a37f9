/* Finds the rules that have not had their effect on an output. */
#ifndef ASNEEDED_WRAP_IDLE_RULES_H
#define ASNEEDED_WRAP_IDLE_RULES_H

#include "wrap/attempt.h"

/* The attempt's output has been read. `verdicts` is what has become of its entries. */
void ineffective_rules_warn(const Attempt *attempt, Verdicts verdicts, Strings *warnings);

#endif
