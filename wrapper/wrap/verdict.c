#include "wrap/verdict.h"

#include "judge/judge.h"
#include "loader/removal.h"

enum { USERS_SHOWN = 4 };

/* "libcudart" for libcudart.so.13. */
static const char *short_name(Arena *arena, const char *name) {
    const char *suffix = strstr(name, ".so");
    return suffix ? text_slice(arena, name, (size_t)(suffix - name)) : name;
}

static void explain_users(const LinkResult *result, Finding *finding, Strings symbols) {
    Arena *arena = result->closure->search.arena;
    Strings users = result_users(result, symbols);
    for (size_t i = 0; i < users.len && i < USERS_SHOWN; i++)
        PUSH(arena, &finding->notes, users.at[i]);
    if (users.len > USERS_SHOWN)
        PUSH(arena, &finding->notes,
             text_format(arena, "and %zu more objects do", users.len - USERS_SHOWN));
}

static void explain_unused(const LinkResult *result, Finding *finding, size_t index) {
    Arena *arena = result->closure->search.arena;
    bool *candidates = NEW_ARRAY(arena, bool, result->closure->subject->needs.len);
    candidates[index] = true;
    Removal removal = removal_plan(arena, result->closure, candidates)[index];
    const char *obstacle = removal.goes ? result_demand(result, finding->library)
                                        : change_describe(arena, removal.reason);
    if (obstacle) {
        PUSH(arena, &finding->notes, text_format(arena, "it cannot be dropped: %s", obstacle));
        return;
    }
    PUSH(arena, &finding->notes, "nothing uses it");
    InputList mentions = inputs_named(result->inputs, finding->library);
    if (!mentions.len || !mentions.at[0]->item)
        finding->advice = "the compiler adds it: \"as-needed always\" would remove it";
    else if (mentions.at[0]->policy.kind != POLICY_DROP)
        finding->advice =
            text_format(arena, "\"drop %s\" would remove it", short_name(arena, finding->library));
}

static void explain_library(const LinkResult *result, Finding *finding, const Loaded *library) {
    const Closure *closure = result->closure;
    Arena *arena = closure->search.arena;
    const Loaded *user = closure_ways(arena, closure)[library->position];
    finding->symbols = binding_uses(arena, closure, user, library);
    if (user != closure->subject)
        return;
    if (finding->symbols.len) {
        explain_users(result, finding, finding->symbols);
        finding->advice = text_format(arena,
                                      "it cannot be dropped: build that code without it, or allow "
                                      "it and use \"add-rpath %s\"",
                                      short_name(arena, finding->library));
        return;
    }
    size_t index = 0;
    while (user->needs.at[index] != library)
        index++;
    explain_unused(result, finding, index);
}

static void explain(const LinkResult *result, Finding *finding) {
    const Closure *closure = result->closure;
    const Loaded *library = finding->library ? map_get(&closure->by_name, finding->library) : NULL;
    if (text_equal(finding->fault, "too-new")) {
        Strings names = {0};
        EACH (label, finding->symbols)
            PUSH(closure->search.arena, &names,
                 text_split(closure->search.arena, *label, "@").at[0]);
        explain_users(result, finding, names);
    } else if (!text_equal(finding->fault, "required") && library && library->found.binary &&
               library->parent) {
        explain_library(result, finding, library);
    }
}

static void add_lost_code(const Output *output, Findings *findings) {
    const Plan *plan = output->plan;
    Arena *arena = plan->call->arena;
    Parts lost = rescue_lost_parts(&output->result, &plan->lto);
    EACH (part, lost) {
        Finding finding = {
            .file = output->result.command->output,
            .fault = "lost-code",
            .predicate = text_format(arena, "would lack the code of %s", part_label(arena, *part)),
            .advice = rescue_obstacle(arena, *part, &plan->lto),
        };
        PUSH(arena, findings, finding);
    }
}

bool verdict_reach(const Output *output, Findings *findings, Error *error) {
    const Plan *plan = output->plan;
    const Binary *binary = output->binary;
    if (plan->judged && binary && binary_is_unjudgeable(binary, false))
        return FAIL(error, "%s %s", output->result.command->output, binary->problem);
    const Closure *closure = output->result.closure;
    if (closure && plan->judged) {
        RuleSet set = plan_rules(plan->call, closure->subject->found.binary->soname);
        *findings = judge(plan->call->arena, closure, &set, true);
        EACH (finding, *findings)
            explain(&output->result, finding);
        error->message = closure_problem(plan->call->arena, closure);
    }
    if (closure && plan->lto_at_risk)
        add_lost_code(output, findings);
    if (!error->message)
        error->message = plan->call->rules->matcher.error.message;
    return !error->message;
}
