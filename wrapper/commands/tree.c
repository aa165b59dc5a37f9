#include "inspect/tree.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "output/message.h"

int command_tree(Arena *arena, Strings args) {
    static const Usage usage = {"tree FILE...", LOADER_OPTIONS, tree_formats, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Trees trees = trees_describe(&options.loader, options.operands);
    say_each(arena, LEVEL_WARNING, trees.warnings);
    return usage_finish(arena, &options, &trees, trees.errors, 0);
}
