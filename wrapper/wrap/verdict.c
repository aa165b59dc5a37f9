#include "wrap/verdict.h"

#include "base/path.h"
#include "judge/judge.h"
#include "loader/runtime.h"
#include "rewrite/rpath.h"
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

/* `add-rpath` acts on the line, so not on the libstdc++ of a gcc in /opt, or on what mpicc adds. */
static void warn_of_unreached(const Attempt *attempt, Verdict *verdict) {
    Arena *arena = attempt->result.arena;
    const Closure *closure = attempt->result.closure;
    for (size_t i = 0; i < verdict->removals.len; i++) {
        const char *name = verdict->removals.at[i].library;
        const Loaded *library = closure->subject->needs.at[i];
        const Rule *rule =
            rules_naming(&attempt->plan->set, RULE_BIT(RULE_ADD_RPATH), library_names(arena, name));
        InputList mentions = inputs_named(attempt->result.inputs, name);
        if (!rule || verdict->removals.at[i].goes || !library || runtime_is_glibc(library) ||
            runtime_is_libc(library) ||
            (mentions.len && mentions.at[0]->item && !mentions.at[0]->on_system))
            continue;
        const Binary *loaded = search_at_run_time(&closure->search, closure->subject, name).binary;
        if (library->found.binary && loaded != library->found.binary)
            PUSH(arena, &verdict->warnings,
                 text_format(arena,
                             "\"add-rpath\" at %s adds nothing for %s, which the compiler supplies "
                             "from %s",
                             rule->origin, name, path_dir(arena, library->found.path)));
    }
}

static void warn_of_idle_rules(const Attempt *attempt, Verdict *verdict) {
    const Plan *plan = attempt->plan;
    Arena *arena = plan->call->arena;
    if (plan->call->dry_run)
        return;
    if (plan->adds_rpaths && attempt->result.closure)
        plan_rpaths(plan, attempt_needed_inputs(attempt), &verdict->warnings);
    if (plan->set.kinds & RULE_BIT(RULE_ADD_RPATH) && attempt->result.closure &&
        !command_value(arena, plan->call->command, ROLE_SYSROOT))
        warn_of_unreached(attempt, verdict);
    Strings run_path = binary_run_path(arena, attempt->binary);
    EACH (entry, run_path) {
        const Rule *rule = rpath_dropping(&plan->set, *entry);
        if (rule)
            PUSH(arena, &verdict->warnings,
                 text_format(arena,
                             "\"drop-rpath\" at %s names %s, but it is still in the run path: it "
                             "can be removed only from the command line",
                             rule->origin, *entry));
    }
    EACH (removal, verdict->removals)
        if (removal->forced && !removal->goes && text_equal(removal->code, "unreadable"))
            PUSH(arena, &verdict->warnings,
                 text_format(arena, "\"drop\" names %s, but it stays: %s", removal->library,
                             removal->reason));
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
    if (plan->judged && !attempt->wrote)
        PUSH(call->arena, &verdict.warnings,
             "the call did not write this as a file, so no rule has been applied to what it made");
    if (!attempt->binary)
        return verdict;
    if (plan->judged && binary_is_unjudgeable(attempt->binary, false))
        verdict.problem = text_format(call->arena, "%s %s", output, attempt->binary->problem);
    if (plan->judged && attempt->binary->kind == BINARY_NOT_ELF)
        PUSH(call->arena, &verdict.warnings, "it is not an ELF file, so no rule applies to it");
    LinkResult result = prune(attempt, &verdict);
    warn_of_idle_rules(attempt, &verdict);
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
