/* Judges one file's closure against its rules. */
#ifndef ASNEEDED_JUDGE_JUDGE_H
#define ASNEEDED_JUDGE_JUDGE_H

#include "judge/finding.h"
#include "loader/closure.h"
#include "rules/rules.h"

/* Each fault as it starts, and no other rule. See rules_add_built_in. */
Rules *judge_bare_rules(Arena *arena);

/* Those and the built-in rules. */
Rules *judge_default_rules(Arena *arena);

/* Whether any of these rules can fail a link. */
bool judge_applies_to_links(const Rules *rules);

/* Whether the closures for these rules must be loaded with symbols. */
bool judge_needs_symbols(const Rules *rules);

/* With `at_link_time`, only by the rules that can fail a link. */
Findings judge(Arena *arena, const Closure *closure, const RuleSet *set, bool at_link_time);

/* For each dependency of the subject, whether it could be dropped. The closure must have symbols.
 */
const bool *judge_unused_entries(Arena *arena, const Closure *closure, const RuleSet *set);

/* The flag, such as -lm, that links the part of glibc that defines the symbol; or NULL. */
const char *judge_glibc_link_flag(const Closure *closure, const char *symbol);

#endif
