#include "rules/judge.h"

#include "rules/case.h"

bool judge_needs_symbols(const Rules *rules) {
    return rules->kinds & RULE_BIT(RULE_MAX_VERSION) ||
           rules->faults & (1U << FAULT_UNUSED | 1U << FAULT_UNDEFINED);
}

Findings judge(const Closure *closure, const RuleSet *set, bool at_link_time) {
    Case c = {closure->search.arena, closure, set, .ways = closure_ways(closure)};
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
