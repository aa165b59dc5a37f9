#include "base/text.h"
#include "check/archives.h"
#include "commands/commands.h"
#include "inspect/diff.h"
#include "inspect/loads.h"
#include "inspect/report.h"
#include "judge/judge.h"
#include "os/file.h"
#include "output/output.h"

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

int command_snapshot(Arena *arena, Strings args) {
    static const Usage usage = {"snapshot PATH...", "", NULL, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Store *store = &options.loader.store;
    Walk walk = store_walk(store, options.operands);

    Snapshot snapshot = {0};
    EACH (file, walk.files) {
        const Binary *binary = store_binary(store, file->path);
        if (binary_is_dynamic(binary))
            PUSH(arena, &snapshot,
                 (SnapshotEntry){path_clean(arena, file_absolute(arena, file->path)),
                                 file->relative, binary_needed(arena, binary),
                                 dlopen_notes_deferred(arena, &binary->dlopen)});
    }
    options.format = &snapshot_format;
    return usage_finish(arena, &options, &snapshot, walk.errors, 0);
}

int command_report(Arena *arena, Strings args) {
    static const Usage usage = {"report LOG...", "", report_formats, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Report report = report_from_logs(arena, options.operands);
    EACH (warning, report.warnings)
        say(arena, LEVEL_WARNING, "%s", *warning);
    /* "No library was dropped" is not true of a log that could not be read. */
    bool unread = report.errors.len && !report.links && !report.probes;
    return usage_finish(arena, &options, unread ? NULL : &report, report.errors, 0);
}
