#include "wrap/verdict.h"

#include "judge/judge.h"
#include "wrap/idle_rules.h"
#include "wrap/trace.h"

static void keep_all(Arena *arena, Verdict *verdict, const char *cause) {
    Removals kept = {0};
    EACH (removal, verdict->removals)
        PUSH(arena, &kept,
             removal->goes ? (Removal){removal->library, .code = "unwritable", .reason = cause}
                           : *removal);
    verdict->removals = kept;
    PUSH(arena, &verdict->warnings, text_format(arena, "no library is dropped: %s", cause));
}

/* Returns the output as it is afterwards. Its closure is NULL if nothing will look at it. */
static LinkResult prune(const Attempt *attempt, Verdict *verdict) {
    const Call *call = attempt->plan->call;
    Arena *arena = call->arena;
    LinkResult result = attempt->result;
    if (!verdict->removals.len)
        return result;
    Pruning pruning = removal_pruning(arena, result.closure, verdict->removals);
    if (!pruning.libraries.len)
        return result;
    if (call->dry_run) {
        result.closure = removal_result(arena, result.closure, verdict->removals);
        return result;
    }
    Error error = {.arena = arena};
    PruneResult pruned = prune_file(arena, call->command->output, pruning, &error);
    if (pruned == PRUNE_REFUSED)
        keep_all(arena, verdict, error.message);
    if (pruned == PRUNE_SPOILT)
        verdict->problem = error.message;
    if (pruned != PRUNE_DONE || !attempt->plan->judged)
        return result;
    const Binary *binary = binary_read(arena, call->command->output, true);
    if (binary_is_dynamic(binary))
        result.closure = closure_load(arena, &result.files->loader, call->command->output, binary);
    else
        verdict->problem = text_format(arena, "%s %s", call->command->output, binary->problem);
    return result;
}

static void find_lost_code(const Attempt *attempt, Findings *findings) {
    Arena *arena = attempt->result.arena;
    const Code *code = attempt_suspect_code(attempt);
    LtoLink link = plan_lto(attempt->plan, code);
    Parts lost = rescue_lost_parts(code, &link, result_unresolved(&attempt->result));
    EACH (part, lost) {
        Finding finding = {
            .file = attempt->result.command->output,
            .fault = "lost-code",
            .predicate = text_format(arena, "would lack the code of %s", part_label(arena, *part)),
            .advice = rescue_obstacle(arena, *part, &link),
        };
        PUSH(arena, findings, finding);
    }
}

static void judge_output(const Attempt *attempt, const LinkResult *result, Verdict *verdict) {
    const Call *call = attempt->plan->call;
    const Closure *closure = result->closure;
    RuleSet set = call_rules(call, closure->subject->found.binary->soname);
    verdict->findings = judge(call->arena, closure, &set, true);
    EACH (finding, verdict->findings)
        trace_finding(result, &set, finding);
    verdict->problem = closure_problem(call->arena, closure);
}

Verdict verdict_reach(const Attempt *attempt) {
    const Plan *plan = attempt->plan;
    const Call *call = plan->call;
    const char *output = call->command->output;
    Verdict verdict = {.removals = attempt->removals};
    if (plan->judged && !attempt->file)
        PUSH(call->arena, &verdict.warnings,
             "the call did not write this as a file, so no rule has been applied to what it made");
    if (!attempt->binary)
        return verdict;
    if (binary_is_unjudgeable(attempt->binary, false)) {
        const char *problem = text_format(call->arena, "%s %s", output, attempt->binary->problem);
        if (plan->judged)
            verdict.problem = problem;
        else if (plan->way != WAY_NONE)
            keep_all(call->arena, &verdict, problem);
    }
    if (plan->judged && attempt->binary->kind == BINARY_NOT_ELF)
        PUSH(call->arena, &verdict.warnings, "it is not an ELF file, so no rule applies to it");
    LinkResult result = prune(attempt, &verdict);
    idle_rules_warn(attempt, verdict.removals, &verdict.warnings);
    if (result.closure && plan->judged && !verdict.problem)
        judge_output(attempt, &result, &verdict);
    EACH (refusal, attempt->refusals)
        PUSH(call->arena, &verdict.findings, *refusal);
    if (result.closure && !call->probe && (plan->lto_at_risk || plan->lto_may_hide))
        find_lost_code(attempt, &verdict.findings);
    if (!verdict.problem)
        verdict.problem = call->rules->matcher.error.message;
    return verdict;
}
