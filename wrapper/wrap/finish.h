/* What follows a successful link. */
#ifndef ASNEEDED_WRAP_FINISH_H
#define ASNEEDED_WRAP_FINISH_H

#include "judge/judge.h"
#include "link/result.h"
#include "rules/rules.h"
#include "wrap/attempt.h"

/* finish.c: Prunes the output of the final attempt, and then judges it. */

typedef struct {
    Verdicts verdicts; /* what has become of each entry that the linker wrote */
    Findings findings;
    Strings warnings;
    const char *problem; /* why the output cannot be judged or trusted, or NULL */
} Finished;

/* For an attempt that has succeeded. A dry run judges what the file would have been. */
Finished finish_output(const Attempt *attempt);

/* ineffective_rules.c: Finds the rules that have not had their effect on an output. */

/* The attempt's output has been read. `verdicts` is what has become of its entries. */
void ineffective_rules_warn(const Attempt *attempt, Verdicts verdicts, Strings *warnings);

/*
 * trace.c: Traces a finding about a link's output to the objects that cause it, and says what would
 * help.
 */

void trace_finding(const LinkResult *result, const RuleSet *set, Finding *finding);

/* Notes the first few objects that refer to any of `symbols`, and how many more do. */
void trace_users(const LinkResult *result, Finding *finding, Strings symbols);

#endif
