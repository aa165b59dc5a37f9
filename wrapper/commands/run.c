#include "commands/commands.h"
#include "commands/usage.h"
#include "os/environment.h"
#include "os/process.h"
#include "shims/cmake.h"
#include "shims/masquerade.h"

int command_run(Arena *arena, Strings args) {
    static const Usage usage = {"run [--dir DIR] -- COMMAND...", "--dir=", NULL, 1, SIZE_MAX, true};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Error error = {.arena = arena};
    Variables variables = {0};
    Strings command = options.operands;
    if (!masquerade(arena, usage_value(&options, "--dir"), command, &variables, &error))
        return command_trouble(&error);
    EACH (variable, variables)
        environment_set(arena, variable->name, variable->value);
    /* A cmake that is named by its path passes no shim. */
    if (cmake_is_name(command.at[0]) && !(command = cmake_prepare(arena, command, &error)).len)
        return command_trouble(&error);
    process_exec(arena, command.at[0], command);
}
