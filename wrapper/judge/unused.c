#include "judge/case.h"
#include "loader/removal.h"

void judge_unused(Case *c) {
    const Rule *rule = rules_forbidding(c->set, FAULT_UNUSED);
    const Loaded *subject = c->closure->subject;
    if (!rule || !loaded_symbols(subject))
        return;
    bool *candidates = NEW_ARRAY(c->arena, bool, subject->needs.len);
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Dependency *dependency = &subject->found.binary->dependencies.at[i];
        const Rule *wish =
            rules_naming(c->set, RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN) | RULE_BIT(RULE_DROP),
                         matcher_names(c->set->matcher, dependency->name));
        candidates[i] = dependency->kind == DEPENDENCY_NEEDED &&
                        (!wish || wish->kind == RULE_DROP) &&
                        subject->needs.at[i] != c->closure->interpreter;
    }
    const Removal *plan = removal_plan(c->arena, c->closure, candidates);
    for (size_t i = 0; i < subject->needs.len; i++)
        if (plan[i].goes)
            case_report(
                c, rule, FAULT_UNUSED, subject->needs.at[i],
                text_format(c->arena, "needs %s and does not use it", subject->needs.at[i]->name))
                ->advice = "link with --as-needed or \"drop\" it; \"keep\" it if it works through "
                           "a constructor or dlsym";
}
