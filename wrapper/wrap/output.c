#include "wrap/output.h"

#include "host/file.h"

#include <unistd.h>

Output *output_watch(Plan *plan) {
    Arena *arena = plan->call->arena;
    Output *output = NEW(arena, Output);
    output->plan = plan;
    output->stamp = file_stamp(arena, plan->call->command->output);
    output->loader.store = (Store){.arena = arena, .with_symbols = true};
    output->result.command = plan->call->command;
    return output;
}

/*
 * An unknown flag may have made the call something other than a link, and an old a.out is then
 * none of our business. Where times are in whole seconds, an equal stamp proves nothing.
 */
static bool was_written(const Output *output) {
    const char *path = output->result.command->output;
    const char *stamp = file_stamp(output->plan->call->arena, path);
    return stamp && file_is_regular(path) && !file_is_stream_name(path) &&
           (!text_equal(stamp, output->stamp) || text_ends(stamp, ".0"));
}

void output_learn_inputs(Output *output, Strings reported) {
    output->hints.reported = reported;
    output->result.reported = reported.len > 0;
    output->result.inputs = NULL;
}

static void load(Output *output) {
    Plan *plan = output->plan;
    Arena *arena = plan->call->arena;
    LinkResult *result = &output->result;
    if (!result->inputs) {
        result->inputs = plan_inputs(plan, &output->loader.store, &output->hints);
        result->code = code_gather(arena, &plan->files, result->command, result->inputs);
        output->loader.linker = &result->inputs->view;
    }
    result->closure = closure_load(arena, &output->loader, result->command->output, output->binary);
}

static bool has_gaps(const LinkResult *result, bool thorough) {
    EACH (loaded, result->closure->order)
        if (!(*loaded)->found.binary)
            return true;
    EACH (input, result->inputs->all)
        if (thorough && !input->path)
            return true;
    return false;
}

void output_read(Output *output, bool thorough) {
    Arena *arena = output->plan->call->arena;
    output->result.closure = NULL;
    output->binary =
        was_written(output) ? binary_read(arena, output->result.command->output, true) : NULL;
    if (!output->binary || !binary_is_dynamic(output->binary))
        return;
    output->hints.target = output->binary->target;
    load(output);
    if (!output->hints.system_dirs.len && has_gaps(&output->result, thorough)) {
        output->hints.system_dirs = plan_system_dirs(output->plan, output->hints.target);
        output->result.inputs = NULL;
        load(output);
    }
}

void output_discard(const Output *output) {
    if (was_written(output))
        unlink(output->result.command->output);
}
