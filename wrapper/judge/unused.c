#include "judge/checks.h"
#include "loader/removal.h"

void check_unused(Inspection *in) {
    const Loaded *subject = in->closure->subject;
    if (!loaded_symbols(subject))
        return;
    bool *candidates = NEW_ARRAY(in->arena, bool, subject->needs.len);
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Dependency *dependency = &subject->found.binary->dependencies.at[i];
        const Rule *policy =
            rules_naming(in->set, RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN) | RULE_BIT(RULE_DROP),
                         matcher_names(in->set->matcher, dependency->name));
        candidates[i] = dependency->kind == DEPENDENCY_NEEDED &&
                        (!policy || policy->kind == RULE_DROP) &&
                        subject->needs.at[i] != in->closure->interpreter;
    }
    const Removal *plan = removal_plan(in->arena, in->closure, candidates);
    for (size_t i = 0; i < subject->needs.len; i++)
        if (plan[i].goes)
            inspection_report(
                in, in->forbid, subject->needs.at[i],
                text_format(in->arena, "needs %s and does not use it", subject->needs.at[i]->name))
                ->advice = "link with --as-needed or \"drop\" it; \"keep\" it if it works through "
                           "a constructor or dlsym";
}
