#include "judge/judge.h"

#include "judge/case.h"
#include "rules/load.h"

Rules *judge_default_rules(Arena *arena) {
    return rules_create(arena);
}

bool judge_applies_to_links(const Rules *rules) {
    return rules->kinds & (RULE_BIT(RULE_DENY) | RULE_BIT(RULE_ONLY) | RULE_BIT(RULE_REQUIRE) |
                           RULE_BIT(RULE_MAX_VERSION));
}

bool judge_needs_symbols(const Rules *rules) {
    return rules->kinds & RULE_BIT(RULE_MAX_VERSION) ||
           rules->faults & (1U << FAULT_UNUSED | 1U << FAULT_UNDEFINED);
}

Findings judge(Arena *arena, const Closure *closure, const RuleSet *set, bool at_link_time) {
    Case c = {arena, closure, set, .ways = closure_ways(arena, closure)};
    EACH (loaded, closure->order)
        if (c.ways[(*loaded)->position])
            PUSH(c.arena, &c.reached, *loaded);
    judge_denied(&c);
    judge_unlisted(&c);
    judge_required(&c);
    judge_versions(&c);
    if (!at_link_time) {
        judge_places(&c);
        judge_run_path(&c);
        judge_conflicts(&c);
        judge_unused(&c);
        judge_undefined(&c);
    }
    return c.findings;
}
