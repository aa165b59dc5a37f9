#include "commands/commands.h"
#include "commands/usage.h"
#include "host/environment.h"
#include "report/findings.h"
#include "report/message.h"
#include "rules/load.h"

#include <unistd.h>

enum { BATCH = 512 };

static const Usage usage = {"check [--rules FILE] [--rule LINE]... PATH...",
                            "--rules --rule " LOADER_OPTIONS,
                            "text json",
                            1,
                            SIZE_MAX,
                            false};

static Rules *load_rules(Arena *arena, const Options *options, Error *error) {
    Rules *rules = rules_create(arena);
    const char *usual = options->rule_files.len ? NULL : rules_locate(arena);
    if (usual)
        rules_add_file(rules, usual, false, error);
    EACH (file, options->rule_files)
        if (**file && !error->message)
            rules_add_file(rules, *file, true, error);
    const char *lines = strings_join(arena, options->rule_lines, "\n");
    if (*lines && !error->message)
        rules_add_text(rules, "--rule", (Bytes){lines, strlen(lines)}, error);
    return error->message ? NULL : rules;
}

int command_check(Arena *arena, Strings args) {
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Error error = {.arena = arena};
    Rules *rules = load_rules(arena, &options, &error);
    if (!rules) {
        say(arena, LEVEL_ERROR, "%s", error.message);
        return EXIT_TROUBLE;
    }
    Store *store = &options.loader.store;
    store->with_symbols = judge_needs_symbols(rules);
    Walk walk = walk_paths(arena, store->sysroot, options.operands);
    Audit audit = {&options.loader, rules, walk, .errors = walk.errors};
    bool progress = walk.files.len > BATCH && environment_is_terminal(STDERR_FILENO);
    for (size_t i = 0; i < walk.files.len; i++) {
        size_t left = walk.files.len - i;
        if (i % BATCH == 0 && progress)
            show_progress(arena, i, walk.files.len);
        if (i % BATCH == 0)
            store_preload(store, &walk.files.at[i], left < BATCH ? left : BATCH);
        audit_file(&audit, &walk.files.at[i]);
    }
    if (progress)
        show_progress(arena, walk.files.len, walk.files.len);
    Buffer out = {.arena = arena};
    if (options.format == FORMAT_JSON)
        write_audit_json(&out, &audit);
    else
        write_audit(&out, &audit, environment_wants_colour(STDOUT_FILENO));
    return usage_finish(&out, audit.errors, findings_errors(audit.findings) ? EXIT_RULE_BROKEN : 0);
}
