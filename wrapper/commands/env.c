#include "commands/commands.h"
#include "commands/usage.h"
#include "os/process.h"
#include "output/escape.h"
#include "output/message.h"
#include "shims/directory.h"
#include "shims/masquerade.h"

#include <stdlib.h>

static bool prepare(Arena *arena, const Usage *usage, Strings args, Options *options,
                    Variables *variables) {
    if (!usage_parse(arena, usage, args, options))
        return false;
    Error error = {.arena = arena};
    const char *dir = usage_value(options, "--dir");
    const char *root = dir ? dir : shims_default_root(arena, &error);
    if (root && masquerade(arena, root, options->operands, variables, &error))
        return true;
    say(arena, LEVEL_ERROR, "%s", error.message);
    return false;
}

int command_env(Arena *arena, Strings args) {
    static const Usage usage = {"env [--dir DIR]", "--dir=", NULL, 0, 0, false};
    Options options;
    Variables variables = {0};
    if (!prepare(arena, &usage, args, &options, &variables))
        return EXIT_TROUBLE;
    Buffer out = {.arena = arena};
    EACH (variable, variables) {
        buffer_format(&out, "export %s=", variable->name);
        write_shell(&out, variable->value);
        buffer_add(&out, ";\n");
    }
    return emit(&out) ? 0 : EXIT_TROUBLE;
}

int command_run(Arena *arena, Strings args) {
    static const Usage usage = {"run [--dir DIR] -- COMMAND...", "--dir=", NULL, 1, SIZE_MAX, true};
    Options options;
    Variables variables = {0};
    if (!prepare(arena, &usage, args, &options, &variables))
        return EXIT_TROUBLE;
    EACH (variable, variables)
        setenv(variable->name, variable->value, 1);
    process_exec(arena, options.operands.at[0], options.operands);
}
