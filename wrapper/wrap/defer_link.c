#include "base/text.h"
#include "defer/stubs.h"
#include "os/environment.h"
#include "os/file.h"
#include "rewrite/libraries.h"
#include "wrap/attempt.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* A linker cannot compile, but gcc tells it who has called. */
static Compilers compilers_for(const Call *call) {
    Arena *arena = call->arena;
    Compilers compilers = {0};
    Dialect dialect = call->command->dialect;
    if (call->invocation.driver || (dialect != DIALECT_LD && dialect != DIALECT_NVCC))
        PUSH(arena, &compilers, call_toolchain(call));
    const char *const variables[] = {"COLLECT_GCC", "CC"};
    for (size_t i = 0; i < COUNT(variables); i++)
        if (environment_value(variables[i]))
            PUSH(arena, &compilers, text_split(arena, environment_value(variables[i]), " "));
    return compilers;
}

/*
 * With its stubs in front, a library looks unused. A linker that dropped it would not export the
 * symbols that it imports from the output, nor extract the archive members that it needs.
 */
static void hold_library(const LinkResult *written, const char *name, Edits *edits) {
    Arena *arena = written->arena;
    const char *reason = text_format(arena, "%s is linked as it was, and pruned afterwards", name);
    InputList mentions = inputs_named(written->inputs, name);
    bool on_line = false;
    EACH (mention, mentions) {
        const LinkItem *item = (*mention)->optional ? NULL : (*mention)->item;
        if (item && item->state.as_needed != AS_NEEDED_OFF)
            PUSH(arena, edits, (Edit){EDIT_ENCLOSE, NULL, item, "--no-as-needed", reason});
        on_line = on_line || item;
    }
    const Loaded *library = map_get(&written->closure->by_name, name);
    if (!on_line)
        pin_at_end(arena, library->found.path, reason, edits);
}

static Edits edits_for(const Attempt *written, const StubSpec *spec, const Stubs *stubs) {
    const Call *call = written->plan->call;
    Arena *arena = call->arena;
    bool files_only = call->command->dialect == DIALECT_NVCC;
    Edits edits = {0};
    EACH (object, stubs->objects)
        PUSH(arena, &edits,
             (Edit){files_only ? EDIT_APPEND : EDIT_LINKER_FIRST, .text = *object,
                    .reason = "\"defer\" asks for stubs"});
    EACH (name, stubs->wrapped)
        PUSH(arena, &edits,
             (Edit){EDIT_LINKER_LAST, .text = text_concat(arena, "--wrap=", *name),
                    .reason = "\"defer\" loads a library at start"});
    for (size_t i = 0; !files_only && i < spec->libraries.len; i++)
        hold_library(&written->result, spec->libraries.at[i].name, &edits);
    /* Since glibc 2.34, and in musl, libdl is an empty archive. */
    const char *reason = "the stubs call dlopen";
    PUSH(arena, &edits, (Edit){EDIT_APPEND, .text = "-ldl", .reason = reason});
    if (call->command->dialect == DIALECT_LD)
        PUSH(arena, &edits, (Edit){EDIT_APPEND, .text = "-lc", .reason = reason});
    return edits;
}

/* The last line is the driver's "ld returned 1 exit status". */
static const char *first_complaint(Arena *arena, const Capture *messages) {
    Strings lines = text_split(arena, buffer_text(&messages->err.text), "\r\n");
    for (size_t i = 0; i + 1 < lines.len; i++)
        if (*lines.at[i] && !strstr(lines.at[i], "warning") && !text_ends(lines.at[i], ":"))
            return lines.at[i];
    return lines.at[0];
}

static void read_stubbed(Attempt *attempt, const StubSpec *spec, Verdicts verdicts, Error *error) {
    const Attempt *written = attempt->earlier;
    const Call *call = written->plan->call;
    const char *output = call->command->output;
    const Binary *binary = binary_read(call->arena, output, true);
    if (!binary_is_dynamic(binary)) {
        error_set(error, "with the stubs, it %s", binary->problem);
        return;
    }
    const Closure *stubbed = closure_load_by(written->result.closure->search, output, binary);
    error->message =
        stubbed_difference(call->arena, written->result.closure, verdicts, spec, stubbed);
    if (error->message ||
        prune_detach(call->arena, attempt->file, spec_detaching(call->arena, spec, binary->symbols),
                     error) != PRUNE_DONE)
        return;
    attempt->binary = binary;
    attempt->result.closure = stubbed;
    attempt->verdicts = stubbed_verdicts(call->arena, verdicts, stubbed);
}

/*
 * If the dependency file listed the stubs, which are deleted, make and ninja would always relink.
 */
static Outcome link_keeping_depfile(Supervisor *supervisor, const Plan *plan) {
    const Call *call = plan->call;
    Arena *arena = call->arena;
    const char *depfile = command_value(arena, call->command, ROLE_DEPENDENCY_FILE);
    const char *aside = depfile && file_is_regular(depfile) && !file_is_stream_name(depfile)
                            ? file_temporary(arena, path_dir(arena, depfile))
                            : NULL;
    bool moved = aside && rename(depfile, aside) == 0;
    Outcome outcome = supervisor_run(supervisor, call->invocation.tool.path,
                                     call_argv(call, plan_edits(plan)), true);
    if (moved)
        rename(aside, depfile);
    else if (aside)
        unlink(aside);
    return outcome;
}

static Attempt relink(Supervisor *supervisor, const Attempt *written, const StubSpec *spec,
                      Verdicts verdicts, const Stubs *stubs, Error *error) {
    const Call *call = written->plan->call;
    Arena *arena = call->arena;
    const char *output = written->file;
    const char *aside = path_join(arena, stubs->directory, "as-written");
    Attempt attempt = *written;
    if (rename(output, aside) != 0) {
        error_set(error, "it cannot be set aside for a second link: %s", strerror(errno));
        return attempt;
    }
    Plan *plan = NEW(arena, Plan);
    *plan = *written->plan;
    plan->stubs = edits_for(written, spec, stubs);
    attempt.earlier = written;
    attempt.earlier_time = process_cpu_time(true);
    /* Its warnings would be those of the first link again. */
    Outcome outcome = link_keeping_depfile(supervisor, plan);
    if (outcome.status == 0)
        read_stubbed(&attempt, spec, verdicts, error);
    else
        error_set(error, "the link with the stubs fails: %s",
                  first_complaint(arena, &outcome.messages));
    if (error->message)
        rename(aside, output);
    else
        attempt.plan = plan;
    return attempt;
}

/* The rules are at fault, and not the link, so "warn" does not excuse it. */
static Finding bad_stand_in(const Call *call, const Stubs *stubs) {
    return (Finding){
        .file = call->command->output,
        .fault = FAULT_UNDEFERRABLE,
        .rule = stubs->bad_rule->origin,
        .predicate = text_format(call->arena, "has a stand-in that does not compile: %s",
                                 stubs->bad_rule->defer.stand_in),
        .notes = stubs->said,
        .advice = "a stand-in is C, and is compiled with none of the line's -I and -D flags"};
}

Attempt defer_link(Supervisor *supervisor, const Attempt *written, StubSpec *spec,
                   Verdicts verdicts, Error *error) {
    const Call *call = written->plan->call;
    Attempt attempt = *written;
    Stubs stubs = {0};
    supervisor_hold(supervisor);
    if (stubs_build(call->arena, &stubs, spec, compilers_for(call), written->file, error))
        attempt = relink(supervisor, written, spec, verdicts, &stubs, error);
    else if (stubs.bad_rule)
        PUSH(call->arena, &attempt.refusals, bad_stand_in(call, &stubs));
    stubs_remove(call->arena, &stubs);
    return attempt;
}
