#include "audit/summary.h"
#include "commands/commands.h"
#include "commands/usage.h"

static const Usage usage = {"check [--rules FILE] [--rule LINE]... PATH...",
                            RULES_OPTIONS " " LOADER_OPTIONS, audit_formats, .fewest = 1,
                            .most = SIZE_MAX};

int command_check(Arena *arena, Strings args) {
    Options options;
    Rules *rules = judge_default_rules(arena);
    if (!usage_parse(arena, &usage, args, &options) || !usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;
    Audit audit = {&options.loader, .rules = rules};
    audit_paths(&audit, options.operands);
    return usage_finish(arena, &options, &audit, audit.errors,
                        findings_errors(audit.findings) ? EXIT_RULE_BROKEN : 0);
}
