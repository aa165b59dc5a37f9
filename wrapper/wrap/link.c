#include "wrap/link.h"

#include "host/environment.h"
#include "host/file.h"
#include "host/process.h"
#include "report/findings.h"
#include "report/message.h"
#include "wrap/fates.h"
#include "wrap/verdict.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

bool link_needs_watching(const Plan *plan) {
    const Call *call = plan->call;
    return plan_edits(plan).len || call->command != call->given || plan->may_drop ||
           plan->adds_rpaths || plan->judged || plan->lto_at_risk || plan->hoist.torn ||
           environment_value("ASNEEDED_LOG");
}

/* The linker's own message for foreign LTO code is "undefined reference" at best. */
static void hint_at_lto(const Plan *plan) {
    Arena *arena = plan->call->arena;
    EACH (part, plan->code->reached) {
        const char *obstacle = rescue_obstacle(arena, *part, &plan->lto);
        if (obstacle) {
            say(arena, LEVEL_NOTE, "%s", obstacle);
            return;
        }
    }
}

static LinkEnd examine(Attempts *attempts, Error *error) {
    const Plan *plan = attempts->plan;
    Record *record = &plan->call->record;
    bool accounted = !plan->call->probe &&
                     (environment_value("ASNEEDED_LOG") || environment_flag("ASNEEDED_VERBOSE"));
    if (!attempts->is_read && (accounted || plan->judged || plan->lto_at_risk))
        output_read(attempts->output, accounted);
    LinkEnd end = {0};
    end.unjudged = !verdict_reach(attempts->output, &record->findings, error);
    end.rejected = findings_errors(record->findings) > 0;
    if (accounted && attempts->output->result.closure)
        record->fates = fates_of(attempts);
    return end;
}

static void tell(const Attempts *attempts, LinkEnd end, const char *problem) {
    const Plan *plan = attempts->plan;
    Call *call = plan->call;
    capture_replay(&attempts->outcome.messages);
    call->record.status = WIFSIGNALED(end.status) ? 128 + WTERMSIG(end.status)
                          : end.unjudged          ? 2
                                                  : WEXITSTATUS(end.status) + end.rejected;
    call_record(call, attempts->edits);
    call_report(call);
    if (plan->hoist.torn && end.status == 0)
        say(call->arena, LEVEL_WARNING, "%s: %s", call->command->output, plan_torn_warning);
    if (plan->lto_at_risk && WIFEXITED(end.status) && end.status != 0)
        hint_at_lto(plan);
    Buffer text = {.arena = call->arena, .colour = environment_wants_colour(STDERR_FILENO)};
    write_findings(&text, call->record.findings);
    file_write_all(STDERR_FILENO, text.data, text.len);
    if (problem)
        say(call->arena, LEVEL_ERROR, "%s cannot be judged: %s", call->command->output, problem);
}

/* A sandbox may refuse signalfd. No drop could then be shown safe, so none is made. */
static LinkEnd run_unwatched(const Plan *plan, const char *cause) {
    const Call *call = plan->call;
    if (plan->judged || plan->lto_at_risk) {
        say(call->arena, LEVEL_ERROR, "%s cannot be judged: the link cannot be watched: %s",
            call->command->output, cause);
        return (LinkEnd){.unjudged = true};
    }
    if (!call->probe)
        say(call->arena, LEVEL_WARNING, "%s: no library is dropped: the link cannot be watched: %s",
            call->command->output, cause);
    process_exec(call->arena, call->tool.path, call_argv(call, plan->fixed));
}

LinkEnd link_run(Plan *plan) {
    Call *call = plan->call;
    Supervisor supervisor;
    if (!supervisor_start(&supervisor, call->arena))
        return run_unwatched(plan, strerror(errno));
    call->nesting.supervised = true;
    nesting_pass_on(call->nesting);
    Attempts attempts = {plan, output_watch(plan), .supervisor = &supervisor};
    attempts_run(&attempts);

    Error error = {.arena = call->arena};
    LinkEnd end = {.status = attempts.outcome.status};
    if (end.status == 0 && !supervisor_interrupt(&supervisor))
        end = examine(&attempts, &error);
    if (end.status == 0 && supervisor_interrupt(&supervisor))
        end.status = W_EXITCODE(0, supervisor.interrupt);
    /* After one failed link, what it leaves is what it would have left without us. */
    bool cut_short = supervisor.interrupt || WIFSIGNALED(end.status);
    if (end.rejected || end.unjudged || cut_short || (end.status != 0 && call->record.links > 1))
        output_discard(attempts.output);
    tell(&attempts, end, error.message);
    return end;
}
