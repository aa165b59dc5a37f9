#include "wrap/attempt.h"

#include "link/inputs.h"
#include "loader/loader.h"
#include "needed/needed.h"
#include "os/file.h"
#include "rewrite/libraries.h"

#include <unistd.h>

/*
 * An unknown flag may have made the call something other than a link, and an old a.out must then be
 * left alone. Where file times are in whole seconds, an equal stamp proves nothing.
 */
static const char *written_file(Arena *arena, const char *output, const char *earlier_stamp) {
    const char *stamp = file_stamp(arena, output);
    if (!stamp || !file_is_regular(output) || file_is_stream_name(output))
        return NULL;
    /* If the output is a symlink, mold writes to its target, as GNU ld does if that is absent. */
    if (!text_equal(stamp, earlier_stamp))
        return file_follow(arena, output);
    bool in_whole_seconds = text_ends(stamp, ".0");
    return in_whole_seconds ? output : NULL;
}

void attempt_discard(const Attempt *attempt) {
    if (attempt->file && !attempt->plan->call->dry_run)
        unlink(attempt->file);
}

void attempt_release_signals(Supervisor *supervisor, const Attempt *attempt) {
    supervisor_release(supervisor, attempt->plan->call->dry_run ? NULL : attempt->file);
}

/* Messages are held back only where another link may follow, whose messages would replace them. */
static bool may_be_repeated(const Plan *plan) {
    const Call *call = plan->call;
    return plan->repeatable && !call->dry_run &&
           (plan_edits(plan).len || call->command != call->given || plan->adds_rpaths ||
            plan->lto_may_hide);
}

static bool may_drop_any(const Plan *plan, const Binary *binary) {
    EACH (dependency, binary->dependencies) {
        const Rule *rule =
            proposal_rule(&plan->set, matcher_names(plan->set.matcher, dependency->name));
        if (!rule || rule->kind == RULE_DROP)
            return plan->method != DROP_NOTHING;
    }
    return plan->method == DROP_BY_HOIST;
}

static LinkResult load_with(const Plan *plan, const Hints *hints, const Binary *binary) {
    const Command *command = plan->call->command;
    return result_load(plan->files, command,
                       inputs_resolve(&plan->files->loader.store, command, hints), binary);
}

static void read_output(Attempt *attempt, Strings reported) {
    const Plan *plan = attempt->plan;
    const Call *call = plan->call;
    const Binary *binary = attempt->binary = binary_read(call->arena, call->command->output, true);
    if (!binary_is_dynamic(binary))
        return;
    bool for_entries = (call->recorded && !call->probe) || may_drop_any(plan, binary) ||
                       plan->set.kinds & RULE_BIT(RULE_ADD_RPATH) || plan_checks_deferring(plan) ||
                       plan->by_rules.len;
    /* A program that has linked lacks no code, but a library may leave names undefined. */
    if (!for_entries && !plan->judged && !plan->lto_at_risk &&
        !(plan->lto_may_hide && binary->kind == BINARY_LIBRARY))
        return;
    Hints hints = {reported, .needed = binary_needed(call->arena, binary),
                   .output = call->command->output, .target = binary->target};
    if (!for_entries && !plan->judged)
        attempt->result = load_with(plan, &hints, binary);
    if (!attempt->result.closure || closure_has_gaps(attempt->result.closure)) {
        hints.system_dirs = plan_system_dirs(plan, binary->target);
        attempt->result = load_with(plan, &hints, binary);
    }
    if (for_entries)
        attempt->verdicts =
            scope_verdicts(&attempt->result, plan->scope, &plan->set, DEFER_NOTHING);
}

static bool wants_output(const Plan *plan) {
    return plan->method != DROP_NOTHING || plan->judged || plan->lto_at_risk ||
           plan->by_rules.len || plan_checks_run_path(plan) || plan_checks_deferring(plan) ||
           (!plan->call->probe && (plan->lto_may_hide || plan->call->recorded));
}

/* The file in which the linker will list its inputs for the proof: the build's own, or ours. */
static const char *ask_for_inputs(const Call *call, Edits *edits) {
    const char *list = command_value(call->arena, call->command, ROLE_DEPENDENCY_FILE);
    if (!list && (list = file_in_memory(call->arena, "", false)))
        PUSH(call->arena, edits,
             (Edit){EDIT_LINKER_LAST,
                    .text = text_format(call->arena, "--dependency-file=%s", list)});
    return list;
}

const Attempt *attempt_run(Supervisor *supervisor, const Plan *plan, const Attempt *earlier) {
    const Call *call = plan->call;
    Arena *arena = call->arena;
    const char *output = call->command->output;
    if (earlier)
        attempt_discard(earlier);
    Edits edits = plan_edits(plan);
    const char *list =
        plan->method == DROP_BY_HOIST && !call->dry_run ? ask_for_inputs(call, &edits) : NULL;
    const char *stamp = file_stamp(arena, output);
    Attempt *attempt = NEW(arena, Attempt);
    *attempt = (Attempt){plan, earlier, .earlier_time = earlier ? process_cpu_time(true) : 0};
    attempt->outcome = supervisor_run(supervisor, call->invocation.tool.path,
                                      call_argv(call, edits), earlier || may_be_repeated(plan));
    attempt->file = written_file(arena, output, stamp);
    arena_delete_if_exhausted(call->dry_run ? NULL : attempt->file);
    attempt_release_signals(supervisor, attempt);
    if (attempt->outcome.status != 0 || !attempt->file || !wants_output(plan) ||
        supervisor_interrupt(supervisor))
        return attempt;
    Strings reported = list ? depfile_read(arena, list) : (Strings){0};
    attempt->listed_inputs = reported.len > 0;
    read_output(attempt, reported);
    return attempt;
}

InputList attempt_needed_inputs(const Attempt *attempt) {
    InputList needed = {0};
    EACH (input, attempt->result.inputs->all) {
        size_t position = input->item && input->kind == INPUT_SHARED
                              ? result_position(&attempt->result, input)
                              : SIZE_MAX;
        if (position < attempt->verdicts.len && attempt->verdicts.at[position].fate != FATE_DROPPED)
            PUSH(attempt->result.arena, &needed, input);
    }
    return needed;
}

InputList attempt_unreached(const Attempt *attempt) {
    Arena *arena = attempt->result.arena;
    const Closure *closure = attempt->result.closure;
    InputList unreached = {0};
    if (command_value(arena, attempt->result.command, ROLE_SYSROOT))
        return unreached;
    for (size_t i = 0; i < attempt->verdicts.len; i++) {
        const Loaded *library = closure->subject->needs.at[i];
        if (attempt->verdicts.at[i].fate == FATE_DROPPED || !library || !library->found.binary ||
            runtime_is_glibc(library) || runtime_is_libc(library))
            continue;
        const char *name = attempt->verdicts.at[i].library;
        InputList mentions = inputs_named(attempt->result.inputs, name);
        Input *input = NEW(arena, Input);
        *input =
            (Input){INPUT_SHARED, NULL, library->found.path, name, .binary = library->found.binary};
        if (rpath_rule(arena, &attempt->plan->set, input) &&
            (!mentions.len || plan_is_supplied(attempt->plan, mentions.at[0])) &&
            search_at_run_time(&closure->search, closure->subject, name).binary != input->binary)
            PUSH(arena, &unreached, input);
    }
    return unreached;
}

const Code *attempt_suspect_code(const Attempt *attempt) {
    const LinkResult *result = &attempt->result;
    Strings unresolved = result_unresolved(result);
    Code *code = result_code(result, unresolved.len ? READ_INDEXES : READ_MANDATORY);
    EACH (name, unresolved)
        code_reach(code, *name);
    return code;
}
