#include "commands/commands.h"
#include "commands/run.h"
#include "output/escape.h"
#include "output/message.h"

int command_env(Arena *arena, Strings args) {
    static const Usage usage = {
        "env [--dir DIR] [--rules FILE] [--rule LINE]", "--dir= " RULES_OPTIONS, NULL, 0, 0, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Error error = {.arena = arena};
    Variables variables = {0};
    if (!run_enter_build(&options, &variables, &error))
        return command_trouble(&error);
    Buffer out = {.arena = arena};
    EACH (variable, variables) {
        buffer_format(&out, "export %s=", variable->name);
        write_shell(&out, variable->value);
        buffer_add(&out, ";\n");
    }
    return emit(&out) ? 0 : EXIT_TROUBLE;
}
