/* Judges one file's closure against its rules. */
#ifndef ASNEEDED_RULES_JUDGE_H
#define ASNEEDED_RULES_JUDGE_H

#include "loader/closure.h"
#include "rules/rules.h"

enum {
    /* The kinds of rule that can fail a link. */
    LINK_RULES = RULE_BIT(RULE_DENY) | RULE_BIT(RULE_ONLY) | RULE_BIT(RULE_REQUIRE) |
                 RULE_BIT(RULE_MAX_VERSION),
};

/* Whether the closures for these rules must be loaded with symbols. */
bool judge_needs_symbols(const Rules *rules);

/* With `at_link_time`, only by LINK_RULES. The findings lie in the closure's arena. */
Findings judge(const Closure *closure, const RuleSet *set, bool at_link_time);

#endif
