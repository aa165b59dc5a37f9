#include "wrap/finish.h"

#include "judge/judge.h"

static void keep_all(Arena *arena, Finished *finished, const char *cause) {
    finished->verdicts = verdicts_copy(arena, finished->verdicts);
    EACH (verdict, finished->verdicts) {
        verdict->cause = verdict->fate == FATE_KEPT ? verdict->cause
                                                    : (Cause){REASON_UNWRITABLE, .detail = cause};
        verdict->fate = FATE_KEPT;
    }
    PUSH(arena, &finished->warnings, text_format(arena, "no library is dropped: %s", cause));
}

/* Returns the output as it is afterwards. Its closure is NULL if nothing will look at it. */
static LinkResult prune(const Attempt *attempt, Finished *finished) {
    const Call *call = attempt->plan->call;
    Arena *arena = call->arena;
    LinkResult result = attempt->result;
    if (!finished->verdicts.len)
        return result;
    Pruning pruning = verdicts_pruning(arena, result.closure, finished->verdicts);
    if (!pruning.libraries.len)
        return result;
    if (call->dry_run) {
        result.closure = verdicts_result(arena, result.closure, finished->verdicts);
        return result;
    }
    Error error = {.arena = arena};
    PruneResult pruned = prune_file(arena, call->command->output, pruning, &error);
    if (pruned == PRUNE_REFUSED)
        keep_all(arena, finished, error.message);
    if (pruned == PRUNE_CORRUPTED)
        finished->problem = error.message;
    if (pruned != PRUNE_DONE || !attempt->plan->judged)
        return result;
    const Binary *binary = binary_read(arena, call->command->output, true);
    if (binary_is_dynamic(binary))
        result.closure = closure_load_by(result.closure->search, call->command->output, binary);
    else
        finished->problem = text_format(arena, "%s %s", call->command->output, binary->problem);
    return result;
}

static void find_lost_code(const Attempt *attempt, Findings *findings) {
    Arena *arena = attempt->result.arena;
    const Code *code = attempt_suspect_code(attempt);
    LtoLink link = plan_lto(attempt->plan, code);
    Parts lost = lto_code_lost(code, &link, result_unresolved(&attempt->result));
    EACH (part, lost) {
        Finding finding = {
            .file = attempt->result.command->output,
            .fault = FAULT_LOST_CODE,
            .predicate = text_format(arena, "would lack the code of %s", part_label(arena, *part)),
            .advice = lto_code_unreadable(arena, *part, &link),
        };
        PUSH(arena, findings, finding);
    }
}

static void judge_output(const Attempt *attempt, const LinkResult *result, Finished *finished) {
    const Call *call = attempt->plan->call;
    const Closure *closure = result->closure;
    RuleSet set = call_rules(call, closure->subject->found.binary->soname);
    finished->findings = judge(call->arena, closure, &set, true);
    EACH (finding, finished->findings)
        trace_finding(result, &set, finding);
    finished->problem = closure_problem(call->arena, closure);
}

Finished finish_output(const Attempt *attempt) {
    const Plan *plan = attempt->plan;
    const Call *call = plan->call;
    const char *output = call->command->output;
    Finished finished = {.verdicts = attempt->verdicts};
    if (plan->judged && !attempt->file)
        PUSH(call->arena, &finished.warnings,
             "the call did not write this as a file, so no rule has been applied to what it made");
    if (!attempt->binary)
        return finished;
    if (binary_is_unjudgeable(attempt->binary, false)) {
        const char *problem = text_format(call->arena, "%s %s", output, attempt->binary->problem);
        if (plan->judged)
            finished.problem = problem;
        else if (plan->method != DROP_NOTHING)
            keep_all(call->arena, &finished, problem);
    }
    if (plan->judged && attempt->binary->kind == BINARY_NOT_ELF)
        PUSH(call->arena, &finished.warnings, "it is not an ELF file, so no rule applies to it");
    LinkResult result = prune(attempt, &finished);
    ineffective_rules_warn(attempt, finished.verdicts, &finished.warnings);
    if (result.closure && plan->judged && !finished.problem)
        judge_output(attempt, &result, &finished);
    EACH (refusal, attempt->refusals)
        PUSH(call->arena, &finished.findings, *refusal);
    if (result.closure && !call->probe && (plan->lto_at_risk || plan->lto_may_hide))
        find_lost_code(attempt, &finished.findings);
    if (!finished.problem)
        finished.problem = call->rules->matcher.error.message;
    return finished;
}
