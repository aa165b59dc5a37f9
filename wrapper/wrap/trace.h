/* Traces a finding about a link's output to the objects that cause it, and says what would help. */
#ifndef ASNEEDED_WRAP_TRACE_H
#define ASNEEDED_WRAP_TRACE_H

#include "judge/finding.h"
#include "link/result.h"
#include "rules/rules.h"

void trace_finding(const LinkResult *result, const RuleSet *set, Finding *finding);

/* Notes the first few objects that refer to any of `symbols`, and how many more do. */
void trace_users(const LinkResult *result, Finding *finding, Strings symbols);

#endif
