#include "inspect/tree.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "judge/judge.h"
#include "output/message.h"

int command_tree(Arena *arena, Strings args) {
    static const Usage usage = {
        "tree FILE...", RULES_OPTIONS " " LOADER_OPTIONS, tree_formats, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    /* Only `host` lines matter here, so a rules file that the user did not name is not worth
     * failing for. */
    Rules *rules = judge_default_rules(arena);
    Error error = {.arena = arena};
    if (!usage_read_rules(&options, rules, &error)) {
        if (usage_value(&options, "--rules") || usage_value(&options, "--rule"))
            return command_trouble(&error);
        say(arena, LEVEL_WARNING, "%s", error.message);
    }
    Trees trees = trees_describe(&options.loader, rules, options.operands);
    options.renames = trees.renames;
    say_each(arena, LEVEL_WARNING, trees.warnings);
    return usage_finish(arena, &options, &trees, trees.errors, 0);
}
