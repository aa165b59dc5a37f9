#include "os/environment.h"
#include "rewrite/libraries.h"
#include "wrap/attempt.h"

/* A copy of the plan to change, with one more note. */
static Plan *follow(const Plan *plan, const Plan *earlier, const char *note) {
    Arena *arena = plan->call->arena;
    Plan *next = NEW(arena, Plan);
    *next = *plan;
    next->notes = next->warnings = (Strings){0};
    strings_append(arena, &next->notes, earlier->notes);
    strings_append(arena, &next->warnings, plan->warnings);
    PUSH(arena, &next->notes, note);
    return next;
}

static const char *doubt_about_hoist(const Attempt *attempt) {
    const Call *call = attempt->plan->call;
    /* Under -v, any failure mentions the flag. */
    if (attempt->outcome.status != 0 &&
        capture_mentions(&attempt->outcome.messages, "dependency-file") &&
        compiler_test_for_old_linker(call->arena, call_toolchain(call)))
        return "this linker cannot list its inputs";
    if (attempt->outcome.status != 0)
        return "the link failed";
    if (!attempt->binary || attempt->binary->kind == BINARY_NOT_ELF)
        return NULL;
    if (!attempt->result.closure)
        return "the output is not a dynamic ELF file";
    return attempt->listed_inputs ? proof_doubt(&attempt->result, &attempt->plan->set)
                                  : "the linker did not list its inputs";
}

static const Plan *prune_in_place_of_hoist(const Attempt *attempt) {
    const Plan *plan = attempt->plan;
    const char *doubt = plan->method == DROP_BY_HOIST ? doubt_about_hoist(attempt) : NULL;
    if (!doubt)
        return NULL;
    Plan *next =
        follow(plan, plan,
               text_format(plan->call->arena,
                           "linked again as written, because with --as-needed ahead %s", doubt));
    next->method = DROP_BY_PRUNE;
    next->method_reason = "the hoist was in doubt";
    return next;
}

/* LTO code in an archive may be the cause of a failure, or of a name that is left undefined. */
static const Plan *retry_with_lto_flag(const Attempt *attempt) {
    const Plan *plan = attempt->plan;
    const Call *call = plan->call;
    bool failed = attempt->outcome.status != 0;
    if (!plan->lto_may_hide || plan->lto_flags.len || attempt->earlier ||
        (!failed && !attempt->result.closure))
        return NULL;
    const Code *code = failed ? code_gather(call->arena, &plan->files->objects, call->command,
                                            plan->inputs, READ_REACHED)
                              : attempt_suspect_code(attempt);
    LtoLink link = plan_lto(plan, code);
    Edits lto_flags = lto_code_flags(code, &link);
    if (!lto_flags.len)
        return NULL;
    Plan *next = follow(plan, plan, "linked again, for the LTO code in an archive");
    next->lto_flags = lto_flags;
    return next;
}

static bool same_texts(Edits a, Edits b) {
    for (size_t i = 0; i < a.len && a.len == b.len; i++)
        if (!text_equal(a.at[i].text, b.at[i].text))
            return false;
    return a.len == b.len;
}

/*
 * A cross compiler's directories are not there at run time. And an entry is of no use behind one
 * that leads to another copy, as the conda prefix does.
 */
static InputList supplied_to_reach(const Attempt *attempt) {
    const Closure *closure = attempt->result.closure;
    Arena *arena = attempt->result.arena;
    InputList unreached = attempt_unreached(attempt);
    InputList wanted = {0};
    const Binary *own =
        unreached.len ? binary_read(arena, environment_invoked_path(), false) : NULL;
    for (size_t i = 0; i < unreached.len && own->target.machine == attempt->binary->target.machine;
         i++) {
        FoundBy by =
            search_at_run_time(&closure->search, closure->subject, unreached.at[i]->name).by;
        if (by != FOUND_BY_RPATH && by != FOUND_BY_RUNPATH)
            PUSH(arena, &wanted, unreached.at[i]);
    }
    return wanted;
}

static const Plan *correct_rpaths(const Attempt *attempt) {
    const Plan *plan = attempt->plan;
    if (!plan->adds_rpaths || !attempt->result.closure || plan->supplied.len ||
        (attempt->earlier && !same_texts(attempt->earlier->plan->rpaths, plan->rpaths)))
        return NULL;
    Plan *next =
        follow(plan, plan, "linked again, with run paths for the libraries that are needed");
    next->supplied = supplied_to_reach(attempt);
    next->rpaths = plan_rpaths(next, attempt_needed_inputs(attempt), &(Strings){0});
    return same_texts(next->rpaths, plan->rpaths) ? NULL : next;
}

static void warn_of_undoing(Plan *plan, const Command *command, Edits edits) {
    Arena *arena = plan->call->arena;
    EACH (edit, edits)
        PUSH(arena, &plan->warnings,
             text_format(arena, "the link works only as given, so this is undone: %s, because %s",
                         edit_describe(arena, command, edit), edit->reason));
}

/* The link has failed with the edits, so the line is tried as it was given. */
static const Plan *undo_edits(const Attempt *attempt) {
    const Plan *plan = attempt->plan;
    const Call *call = plan->call;
    if (attempt->outcome.status == 0 || (!plan_edits(plan).len && call->command == call->given))
        return NULL;
    Plan *next = follow(plan_link(call_as_given(call)), plan,
                        "linked as given, because the repaired link failed");
    next->lto_at_risk = next->lto_at_risk || next->lto_flags.len;
    next->by_rules = next->lto_flags = next->rpaths = (Edits){0};
    next->adds_rpaths = false;
    if (next->method == DROP_BY_HOIST) {
        next->method = DROP_BY_PRUNE;
        next->method_reason = "the repaired link failed";
    }
    if (!call->probe) {
        warn_of_undoing(next, call->given, call->strips);
        warn_of_undoing(next, call->command, edits_join(call->arena, plan->by_rules, plan->rpaths));
    }
    return next;
}

const Plan *fallback_after(const Attempt *attempt) {
    static const Plan *(*const steps[])(const Attempt *) = {
        prune_in_place_of_hoist,
        retry_with_lto_flag,
        correct_rpaths,
        undo_edits,
    };
    const Plan *next = NULL;
    bool possible = attempt->plan->repeatable && !attempt->plan->call->dry_run;
    for (size_t i = 0; possible && i < COUNT(steps) && !next; i++)
        next = steps[i](attempt);
    return next;
}
