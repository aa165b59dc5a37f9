#include "trim/trim.h"
#include "commands/commands.h"
#include "judge/judge.h"
#include "os/environment.h"
#include "os/process.h"
#include "output/output.h"
#include "trim/replace.h"

#include <stdio.h>
#include <sys/wait.h>

int command_trim(Arena *arena, Strings args) {
    static const Usage usage = {"trim [--defer] [--dry-run] PATH...",
                                "--defer --dry-run " RULES_OPTIONS " " MACHINE_OPTIONS,
                                trim_formats,
                                1,
                                SIZE_MAX,
                                false};
    Options options;
    Rules *rules = judge_default_rules(arena);
    if (!usage_parse(arena, &usage, args, &options) || !usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;
    bool dry_run = usage_value(&options, "--dry-run") || environment_flag("ASNEEDED_DRY_RUN");
    Error error = {.arena = arena};
    if (!dry_run && !trim_lock(arena, options.operands, &error)) {
        say(arena, LEVEL_ERROR, "%s", error.message);
        return EXIT_TROUBLE;
    }
    TrimTree *tree = tree_survey(&options.loader, rules, options.operands);
    /* From here on a signal waits until no copy is lying around, and all that is done has been
     * said. */
    Supervisor supervisor;
    supervisor_start(&supervisor, arena);
    process_block_write_signals();
    Trim trim = trim_tree(tree, &supervisor, dry_run, usage_value(&options, "--defer"));
    say_each(arena, LEVEL_WARNING, trim.warnings);
    Buffer refusals = {.arena = arena};
    EACH (refusal, trim.refusals) {
        write_message(&refusals, LEVEL_ERROR, refusal->message);
        EACH (line, refusal->advice)
            write_linef(&refusals, "  %s", *line);
    }
    fputs(buffer_text(&refusals), stderr);
    EACH (path, trim.unused_stubs)
        say(arena, LEVEL_NOTE, "no file among the paths needs %s any more", *path);
    if (trim.outside.len)
        say(arena, LEVEL_NOTE,
            trim.outside.len == 1 ? "the symlink %s leads out of the paths, and is not trimmed"
                                  : "the symlinks %s lead out of the paths, and are not trimmed",
            strings_summary(arena, trim.outside, 1));
    if (trim.vendors.len)
        say(arena, LEVEL_NOTE, "%s %s not trimmed, because a \"vendor\" line of the rules names %s",
            strings_summary(arena, trim.vendors, 1), trim.vendors.len == 1 ? "is" : "are",
            trim.vendors.len == 1 ? "it" : "them");
    int code =
        usage_finish(arena, &options, &trim, trim.errors, trim.refusals.len ? EXIT_RULE_BROKEN : 0);
    int interrupt = supervisor_interrupt(&supervisor);
    return interrupt ? process_mirror(W_EXITCODE(0, interrupt)) : code;
}
