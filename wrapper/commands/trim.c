#include "trim/trim.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "judge/judge.h"
#include "os/environment.h"
#include "output/message.h"
#include "trim/formats.h"

#include <signal.h>

int command_trim(Arena *arena, Strings args) {
    static const Usage usage = {"trim [--dry-run] PATH...",
                                "--dry-run " RULES_OPTIONS " " MACHINE_OPTIONS,
                                trim_formats,
                                1,
                                SIZE_MAX,
                                false};
    Options options;
    Rules *rules = judge_default_rules(arena);
    if (!usage_parse(arena, &usage, args, &options) || !usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;
    /* A copy that is past "ulimit -f" is one file's error, and does not end the run. */
    signal(SIGXFSZ, SIG_IGN);
    bool dry_run = usage_value(&options, "--dry-run") || environment_flag("ASNEEDED_DRY_RUN");
    Trim trim = trim_paths(&options.loader, rules, options.operands, dry_run);
    if (trim.outside.len)
        say(arena, LEVEL_NOTE,
            trim.outside.len == 1 ? "the symlink %s leads out of the paths, and is not trimmed"
                                  : "the symlinks %s lead out of the paths, and are not trimmed",
            strings_summary(arena, trim.outside, 1));
    return usage_finish(arena, &options, &trim, trim.errors, 0);
}
