#include "inspect/why.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "judge/judge.h"
#include "output/message.h"

int command_why(Arena *arena, Strings args) {
    static const Usage usage = {"why FILE LIB", RULES_OPTIONS " " LOADER_OPTIONS, why_formats, 2, 2,
                                false};
    Options options;
    Rules *rules = judge_default_rules(arena);
    if (!usage_parse(arena, &usage, args, &options) || !usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;
    options.loader.store.with_symbols = true;
    Trees trees = trees_describe(&options.loader, rules, strings_of(arena, options.operands.at[0]));
    options.renames = trees.renames;
    say_each(arena, LEVEL_WARNING, trees.warnings);

    Why why;
    Error error = {.arena = arena};
    bool answered =
        trees.all.len && why_ask(arena, rules, &trees, options.operands.at[1], &why, &error);
    why.file = options.operands.at[0];
    if (error.message)
        PUSH(arena, &trees.errors, error.message);
    return usage_finish(arena, &options, answered ? &why : NULL, trees.errors, 0);
}
