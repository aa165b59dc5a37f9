/* Data goes one way here: from a Plan to an Attempt, perhaps to another Plan, and to the end. */
#include "base/text.h"
#include "link/result.h"
#include "os/environment.h"
#include "os/file.h"
#include "output/findings.h"
#include "output/output.h"
#include "wrap/attempt.h"
#include "wrap/record.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_work_after(const Plan *plan) {
    const Call *call = plan->call;
    return plan_edits(plan).len || call->command != call->given || plan->method != DROP_NOTHING ||
           plan->judged || plan->lto_at_risk || plan->lto_may_hide || plan->warnings.len ||
           plan_checks_run_path(plan) || plan_checks_deferring(plan) || call->recorded;
}

/* Any failure of a link with libraries may be one that a note can explain. */
bool link_needs_watching(const Plan *plan) {
    EACH (input, plan->inputs->all)
        if (input_may_be_shared(input) && !plan->call->probe)
            return true;
    return has_work_after(plan);
}

/* A crash may have been caused by the edits, and is retried. A link that was interrupted is not. */
static bool is_stopped(Supervisor *supervisor, const Attempt *attempt) {
    int status = attempt->outcome.status;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return supervisor_interrupt(supervisor) || (number && number != SIGSEGV && number != SIGABRT &&
                                                number != SIGBUS && number != SIGILL);
}

static const Attempt *last_attempt(Supervisor *supervisor, const Plan *plan) {
    const Attempt *attempt = attempt_run(supervisor, plan, NULL);
    while (!is_stopped(supervisor, attempt) && (plan = fallback_after(attempt)))
        attempt = attempt_run(supervisor, plan, attempt);
    return is_stopped(supervisor, attempt) ? attempt : defer_after(supervisor, attempt);
}

/* If the line fails as given too, the repaired one has the better message. */
static const Attempt *attempt_to_report(Supervisor *supervisor, const Attempt *last) {
    const Attempt *earlier = last->earlier;
    return last->outcome.status != 0 && !is_stopped(supervisor, last) && earlier &&
                   earlier->plan->call != last->plan->call
               ? earlier
               : last;
}

/* Whether the link works with this linker option, or with none. It writes no output. */
static bool links_with(const Plan *plan, const char *option) {
    const Call *call = plan->call;
    Edits edits = edits_join(call->arena, plan->lto_flags, (Edits){0});
    const char *words[] = {"-o", "/dev/null", option};
    for (size_t i = 0; i < COUNT(words) && words[i]; i++)
        PUSH(call->arena, &edits, (Edit){EDIT_LINKER_LAST, .text = words[i]});
    Strings argv = call_argv(call, edits);
    argv.at[0] = call->invocation.tool.path;
    return process_ask(call->arena, argv);
}

/*
 * A linker from another prefix, such as conda's compiler_compat/ld, does not search the system's
 * directories for indirect dependencies. That cannot be read from the files, so the fix is tried.
 */
static const char *explain_missed_library(const Plan *plan, LoadedList indirect) {
    const Call *call = plan->call;
    Arena *arena = call->arena;
    const Command *command = call->command;
    Strings own = command_values(arena, command, ROLE_RPATH);
    strings_append(arena, &own, command_values(arena, command, ROLE_RPATH_LINK));
    own = text_split(arena, strings_join(arena, own, ":"), ":");
    Strings dirs = {0}, names = {0};
    EACH (library, indirect) {
        const char *dir = path_dir(arena, (*library)->found.path);
        if (!strings_have(own, dir)) {
            strings_add_once(arena, &dirs, dir);
            PUSH(arena, &names, (*library)->name);
        }
    }
    if (!dirs.len || !plan->repeatable || command->unclear)
        return NULL;
    const char *cure = text_concat(arena, "-rpath-link=", strings_join(arena, dirs, ":"));
    if (!links_with(plan, cure) || links_with(plan, NULL))
        return NULL;
    return text_format(
        arena,
        "this linker does not search the system's directories for the libraries that other "
        "libraries need (%s); the link works with %s%s",
        strings_summary(arena, names, 3), command->dialect == DIALECT_LD ? "" : "-Wl,", cure);
}

/* The linker's own message for all of these is "undefined reference" at best. */
static const char *explain_failure(const Plan *plan) {
    const Call *call = plan->call;
    if (plan->lto_at_risk || plan->lto_may_hide) {
        const Code *code = code_gather(call->arena, &plan->files->objects, call->command,
                                       plan->inputs, READ_REACHED);
        LtoLink link = plan_lto(plan, code);
        EACH (part, code->reached) {
            const char *obstacle = lto_code_unreadable(call->arena, *part, &link);
            if (obstacle)
                return obstacle;
        }
    }
    Hints hints = {.system_dirs = plan_system_dirs(plan, (Target){0})};
    Diagnosis diagnosis =
        diagnosis_of_failure(plan->files, call->command, &hints, plan_drivers_words(plan));
    const char *note = diagnosis.note;
    if (!note)
        note = brackets_empty_group(call->arena, &call->command->line, plan_users_inputs(plan));
    return note ? note : explain_missed_library(plan, diagnosis.indirect);
}

static void print_result(const Attempt *attempt, const Record *record, int status) {
    const Call *call = attempt->plan->call;
    Arena *arena = call->arena;
    const char *output = call->command->output;
    capture_replay(&attempt->outcome.messages);
    record_publish(record);
    if (call->dry_run || call->probe)
        return;
    if (status == 0)
        EACH (warning, record->warnings)
            say(arena, LEVEL_WARNING, "%s: %s", output, *warning);
    bool failed = WIFEXITED(status) && status != 0;
    if (failed)
        call_explain_failure(call);
    const char *note = failed ? explain_failure(attempt->plan) : NULL;
    if (note)
        say(arena, LEVEL_NOTE, "%s", note);
    Buffer text = {.arena = arena, .colour = environment_wants_colour(STDERR_FILENO)};
    write_findings(&text, record->findings);
    file_write_all(STDERR_FILENO, text.data, text.len);
    if (record->problem)
        say(arena, LEVEL_ERROR, "%s cannot be judged: %s", output, record->problem);
}

/* A sandbox may refuse signalfd. No drop could then be shown safe, so none is made. */
static LinkEnd run_unwatched(const Plan *plan, const char *cause) {
    const Call *call = plan->call;
    if ((plan->judged || plan->lto_at_risk) && !call->dry_run) {
        say(call->arena, LEVEL_ERROR, "%s cannot be judged: the link cannot be watched: %s",
            call->command->output, cause);
        return (LinkEnd){.unjudged = true};
    }
    if (!call->probe && has_work_after(plan))
        say(call->arena, LEVEL_WARNING, "%s: no library is dropped: the link cannot be watched: %s",
            call->command->output, cause);
    process_exec(call->arena, call->invocation.tool.path,
                 call_argv(call, edits_join(call->arena, plan->lto_flags, plan->by_rules)));
}

static int exit_code(LinkEnd end) {
    return WIFSIGNALED(end.status) ? 128 + WTERMSIG(end.status)
           : end.unjudged          ? 2
                                   : WEXITSTATUS(end.status) + end.rejected;
}

LinkEnd link_run(const Plan *plan) {
    const Call *call = plan->call;
    /*
     * GNU ld ignores this variable if there is an -rpath, and must still ignore it after the last
     * -rpath is removed.
     */
    if (plan->drops_rpaths && !call->dry_run)
        unsetenv("LD_RUN_PATH");
    Supervisor supervisor;
    if (!supervisor_start(&supervisor, call->arena))
        return run_unwatched(plan, strerror(errno));
    Nesting nesting = call->invocation.nesting;
    nesting.output = call_output_tag(call);
    nesting_pass_on(nesting);

    const Attempt *last = last_attempt(&supervisor, plan);
    const Attempt *attempt = attempt_to_report(&supervisor, last);
    LinkEnd end = {.status = attempt->outcome.status};
    Finished finished = {0};
    if (end.status == 0 && !supervisor_interrupt(&supervisor)) {
        attempt_release_signals(&supervisor, attempt);
        finished = finish_output(attempt);
    }
    if (end.status == 0 && supervisor_interrupt(&supervisor))
        end.status = W_EXITCODE(0, supervisor.interrupt);
    end.rejected = !call->dry_run && findings_errors(finished.findings) > 0;
    end.unjudged = !call->dry_run && finished.problem;
    /* After a single failed link, the files are left as they would be without the wrapper. */
    bool cut_short = supervisor.interrupt || WIFSIGNALED(end.status);
    if (end.rejected || end.unjudged || cut_short || (end.status != 0 && last->earlier))
        attempt_discard(last);
    arena_delete_if_exhausted(NULL);
    Record record = record_of_link(last, &finished, exit_code(end));
    supervisor_release(&supervisor, NULL);
    print_result(attempt, &record, end.status);
    return end;
}
