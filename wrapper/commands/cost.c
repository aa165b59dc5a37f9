#include "inspect/cost.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "judge/judge.h"

int command_cost(Arena *arena, Strings args) {
    static const Usage usage = {"cost FILE", RULES_OPTIONS " " LOADER_OPTIONS, cost_formats, 1, 1,
                                false};
    Options options;
    Rules *rules = judge_default_rules(arena);
    if (!usage_parse(arena, &usage, args, &options) || !usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;
    Cost cost = cost_of(&options.loader, rules, options.operands.at[0]);
    bool unread = cost.errors.len && !cost.closure;
    return usage_finish(arena, &options, unread ? NULL : &cost, cost.errors, 0);
}
