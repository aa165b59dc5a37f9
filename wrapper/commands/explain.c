#include "base/text.h"
#include "commands/commands.h"
#include "output/output.h"
#include "shims/shims.h"
#include "shims/tool.h"
#include "wrap/record.h"

int command_explain(Arena *arena, Strings args) {
    Error error = {.arena = arena};
    if (!args.len || args.at[0][0] == '-') {
        error_set(&error, "usage: asneeded explain COMPILER ARGS...");
        return command_trouble(&error);
    }
    intercept_remove(arena);
    const char *alias = text_after(path_base(args.at[0]), "asneeded-");
    Strings words = alias ? toolchain_command(arena, alias) : strings_of(arena, args.at[0]);
    strings_append(arena, &words, strings_after(args, 1));
    Tool tool = tool_find(arena, words.at[0], &error);
    if (!tool.path)
        return command_no_tool(tool.name, &error, "");
    const Call *call = call_prepare(
        arena, toolchain_invocation(arena, tool, words, toolchain_drives_linker(words)), &error);
    if (!call)
        return command_trouble(&error);
    const Plan *plan = call->command->mode == MODE_LINK ? plan_link(call) : NULL;
    if (call->rules->matcher.error.message)
        return command_trouble(&call->rules->matcher.error);
    Record record = record_of_call(call, plan);
    Buffer out = {.arena = arena};
    write_explanation(&out, &record);
    return emit(&out) ? 0 : EXIT_TROUBLE;
}
