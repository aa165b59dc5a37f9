#include "commands/commands.h"
#include "judge/judge.h"
#include "os/process.h"
#include "output/output.h"
#include "rules/rules.h"
#include "shims/shims.h"

bool run_enter_build(const Options *options, Variables *variables, Error *error) {
    Arena *arena = error->arena;
    Strings files = usage_values(options, "--rules"), lines = usage_values(options, "--rule");
    bool has_rules = files.len || lines.len;
    if ((has_rules && !rules_pass_on(files, lines, variables, error)) ||
        !masquerade(arena, usage_value(options, "--dir"), options->operands, variables, error))
        return false;
    EACH (variable, *variables)
        environment_set(arena, variable->name, variable->value);
    const char *file = NULL;
    return !has_rules || rules_add_usual(judge_bare_rules(arena), &file, error);
}

static bool rules_can_fail_a_link(Arena *arena) {
    Rules *rules = judge_bare_rules(arena);
    const char *file = NULL;
    return !environment_flag("ASNEEDED_DRY_RUN") &&
           rules_add_usual(rules, &file, &(Error){.arena = arena}) && judge_applies_to_links(rules);
}

static int report_lost_shims(const Watch *watch) {
    bool fails = rules_can_fail_a_link(watch->arena);
    say(watch->arena, fails ? LEVEL_ERROR : LEVEL_WARNING,
        "the shims in %s were removed while the command ran, so later links were neither repaired "
        "nor judged; build again from clean, or keep the shims elsewhere with --dir",
        watch->shims);
    return fails ? EXIT_TROUBLE : 0;
}

static void report_unseen_links(const Watch *watch, Strings command) {
    bool complete = true;
    const char *output = watch_new_output(watch, command, &complete);
    if (output)
        say(watch->arena, LEVEL_WARNING,
            "%s is new, but no link went through asneeded, so no rule has been applied to it; if "
            "the build clears its environment, as scons does, have it pass on PATH and the "
            "ASNEEDED_ variables, or run \"asneeded check\" on its outputs",
            output);
    else if (!complete)
        say(watch->arena, LEVEL_NOTE, "no link of this command went through asneeded");
}

static int run_watched(Arena *arena, const char *shims, Strings command) {
    Supervisor supervisor;
    if (environment_flag("ASNEEDED_DISABLE") || !supervisor_start(&supervisor, arena))
        process_exec(arena, command.at[0], command);
    supervisor_disown_orphans();
    Watch watch = watch_start(arena, shims);
    int status = supervisor_run(&supervisor, command.at[0], command, false).status;
    bool saw_link = watch_end(&watch);
    supervisor_release(&supervisor, NULL);
    if (status != 0)
        return process_mirror(status);
    if (watch_lost_shims(&watch))
        return report_lost_shims(&watch);
    if (!saw_link)
        report_unseen_links(&watch, command);
    return 0;
}

int command_run(Arena *arena, Strings args) {
    static const Usage usage = {"run [--dir DIR] [--rules FILE] [--rule LINE] -- COMMAND...",
                                "--dir= " RULES_OPTIONS,
                                NULL,
                                1,
                                SIZE_MAX,
                                true};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Error error = {.arena = arena};
    if (!run_enter_build(&options, &(Variables){0}, &error))
        return command_trouble(&error);
    Strings command = options.operands;
    /* A cmake that is named by its path passes no shim. */
    if (cmake_is_name(command.at[0]) && !(command = cmake_prepare(arena, command, &error)).len)
        return command_trouble(&error);
    return run_watched(arena, intercept_find(arena), command);
}

int command_env(Arena *arena, Strings args) {
    static const Usage usage = {
        "env [--dir DIR] [--rules FILE] [--rule LINE]", "--dir= " RULES_OPTIONS, NULL, 0, 0, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Error error = {.arena = arena};
    Variables variables = {0};
    if (!run_enter_build(&options, &variables, &error))
        return command_trouble(&error);
    Buffer out = {.arena = arena};
    EACH (variable, variables) {
        buffer_format(&out, "export %s=", variable->name);
        write_shell(&out, variable->value);
        buffer_add(&out, ";\n");
    }
    return emit(&out) ? 0 : EXIT_TROUBLE;
}
