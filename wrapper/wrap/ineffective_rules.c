#include "base/text.h"
#include "needed/needed.h"
#include "rewrite/libraries.h"
#include "wrap/finish.h"

static void warn_of_unreached(const Attempt *attempt, Strings *warnings) {
    Arena *arena = attempt->result.arena;
    InputList unreached = attempt_unreached(attempt);
    for (size_t i = 0; i < unreached.len; i++)
        PUSH(arena, warnings,
             text_format(arena,
                         "\"add-rpath\" at %s does not lead the loader to the %s that the compiler "
                         "supplies from %s",
                         rpath_rule(arena, &attempt->plan->set, unreached.at[i])->origin,
                         unreached.at[i]->name, path_dir(arena, unreached.at[i]->path)));
}

/* mold goes by a library's first mention, which may be under a linker script's AS_NEEDED. */
static void warn_of_unpinned(const Attempt *attempt, Strings *warnings) {
    const LinkResult *result = &attempt->result;
    EACH (input, result->inputs->all) {
        const Rule *rule =
            input->kind == INPUT_SHARED && input->optional
                ? proposal_rule(&attempt->plan->set, input_names(result->arena, input))
                : NULL;
        if (rule && rule->kind == RULE_PIN && result_position(result, input) == SIZE_MAX)
            PUSH(result->arena, warnings,
                 text_format(result->arena, "\"pin\" at %s names %s, but the linker leaves it out",
                             rule->origin, input->name));
    }
}

void ineffective_rules_warn(const Attempt *attempt, Verdicts verdicts, Strings *warnings) {
    const Plan *plan = attempt->plan;
    Arena *arena = plan->call->arena;
    if (plan->call->dry_run)
        return;
    if (plan->adds_rpaths && attempt->result.closure)
        plan_rpaths(plan, attempt_needed_inputs(attempt), warnings);
    if (plan->set.kinds & RULE_BIT(RULE_ADD_RPATH) && attempt->result.closure)
        warn_of_unreached(attempt, warnings);
    if (plan->by_rules.len && attempt->result.closure)
        warn_of_unpinned(attempt, warnings);
    Strings run_path = binary_run_path(arena, attempt->binary);
    EACH (entry, run_path) {
        const Rule *rule = rpath_dropping(&plan->set, *entry);
        if (rule)
            PUSH(arena, warnings,
                 text_format(arena,
                             "\"drop-rpath\" at %s names %s, but it is still in the run path: it "
                             "can be removed only from the command line",
                             rule->origin, *entry));
    }
    EACH (verdict, verdicts)
        if (verdict->forced && verdict->fate == FATE_KEPT && !verdict->deferring &&
            text_equal(verdict_code(verdict), "unreadable"))
            PUSH(arena, warnings,
                 text_format(arena, "\"drop\" names %s, but it stays: %s", verdict->library,
                             verdict_text(arena, verdict)));
}
