#include "inspect/diff.h"
#include "check/archives.h"
#include "commands/commands.h"
#include "commands/usage.h"

int command_diff(Arena *arena, Strings args) {
    static const Usage usage = {"diff OLD NEW", "", diff_formats, 2, 2, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Archives archives;
    Operands sides = archives_open(&options.loader.store, options.operands, &archives);
    options.renames = archives.renames;
    if (archives.errors.len)
        return usage_finish(arena, &options, NULL, archives.errors, EXIT_TROUBLE);
    Diff diff = diff_paths(&options.loader.store, sides.at[0].path, sides.at[1].path);
    return usage_finish(arena, &options, &diff, diff.errors, diff.files.len ? EXIT_DIFFERENT : 0);
}
