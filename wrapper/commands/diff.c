#include "inspect/diff.h"
#include "commands/commands.h"
#include "commands/usage.h"

int command_diff(Arena *arena, Strings args) {
    static const Usage usage = {"diff OLD NEW", "", diff_formats, 2, 2, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Diff diff = diff_paths(&options.loader.store, options.operands.at[0], options.operands.at[1]);
    return usage_finish(arena, &options, &diff, diff.errors, diff.files.len ? EXIT_DIFFERENT : 0);
}
