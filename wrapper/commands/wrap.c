#include "base/path.h"
#include "base/spelling.h"
#include "commands/commands.h"
#include "os/environment.h"
#include "os/process.h"
#include "output/message.h"
#include "shims/tool.h"
#include "shims/toolchain.h"
#include "wrap/link.h"
#include "wrap/record_formats.h"

static int no_tool(Tool tool, const Error *error, const char *hint) {
    say(error->arena, LEVEL_ERROR, "%s%s", error->message, tool.name ? "" : hint);
    return tool.name ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND;
}

static int trouble(const Error *error) {
    say(error->arena, LEVEL_ERROR, "%s", error->message);
    return EXIT_TROUBLE;
}

static bool drives_linker(Strings words) {
    return toolchain_is_linker(words.at[tool_count_launchers(words)]);
}

static Invocation invocation_of(Arena *arena, Tool tool, Strings words, bool is_linker) {
    size_t launchers = tool_count_launchers(words);
    const char *name = words.at[launchers];
    const char *path =
        launchers ? tool_find(arena, name, &(Error){.arena = arena}).path : tool.path;
    return (Invocation){tool, words, is_linker, path ? path : name, launchers, {0}};
}

static _Noreturn void pass_through(Arena *arena, Tool tool, Strings words) {
    words.at[0] = tool.name;
    process_exec(arena, tool.path, words);
}

/* A dry run fails nothing, not even on bad rules. */
static int refuse(const Invocation *invocation, const Error *error) {
    if (!environment_flag("ASNEEDED_DRY_RUN"))
        return trouble(error);
    say(error->arena, LEVEL_WARNING, "%s", error->message);
    pass_through(error->arena, invocation->tool, invocation->words);
}

static int carry_out(const Call *call) {
    const Invocation *invocation = &call->invocation;
    /* The wrapper above has made every edit already, and has seen the line without the driver's. */
    if (call->nested && invocation->is_linker)
        pass_through(call->arena, invocation->tool, invocation->words);
    if (call->given->expansion.over_limit && !call->nested)
        say(call->arena, LEVEL_WARNING, "%s, so the command is passed on as it is",
            call->given->unclear);
    const Plan *plan = call->command->mode == MODE_LINK && !call->nested ? plan_link(call) : NULL;
    if (call->rules->matcher.error.message)
        return refuse(invocation, &call->rules->matcher.error);
    if (plan && link_needs_watching(plan)) {
        LinkEnd end = link_run(plan);
        if (end.status != 0)
            return process_mirror(end.status);
        return end.unjudged ? EXIT_TROUBLE : end.rejected ? EXIT_RULE_BROKEN : 0;
    }
    if (call->recorded) {
        Record record = record_of_call(call, plan);
        record_publish(&record);
    }
    process_exec(call->arena, invocation->tool.path, call_argv(call, (Edits){0}));
}

/* `words` starts with the tool's name. */
static int wrap(Arena *arena, Tool tool, Strings words, bool is_linker, bool untouched) {
    Nesting above = nesting_inherited();
    if (above.depth >= NESTING_DEEPEST) {
        say(arena, LEVEL_ERROR,
            "%s leads back to asneeded, again and again; name the real compiler", words.at[0]);
        return STATUS_CANNOT_RUN;
    }
    Invocation invocation = invocation_of(arena, tool, words, is_linker);
    invocation.nesting = (Nesting){above.depth + 1, nesting_tag(tool.path), above.output};
    nesting_pass_on(invocation.nesting);
    if (untouched || environment_flag("ASNEEDED_DISABLE"))
        pass_through(arena, tool, words);
    Error error = {.arena = arena};
    const Call *call = call_prepare(arena, invocation, &error);
    if (!call)
        return refuse(&invocation, &error);
    return carry_out(call);
}

/* "asneeded setup" must not run whatever program has that name. */
static bool is_guessed_command(Strings words) {
    static const char *const compilers[] = {
        "*cc",       "*cc-*", "*CC",  "*++*",    "*cxx",   "*clang*", "*flang*",
        "*fortran*", "*fort", "*f77", "*f9[05]", "c[89]9", "*icx",    "*icp[cx]",
        "*ifx",      "nvc",   "ftn",  "*cc.*",   NULL,
    };
    const char *word = words.at[0];
    return words.len == 1 && !strchr(word, '/') && !text_matches_any(word, compilers) &&
           !toolchain_is_linker(word);
}

int command_launch(Arena *arena, Strings words, Strings commands) {
    Error error = {.arena = arena};
    if (is_guessed_command(words)) {
        const char *hint = spelling_hint(arena, words.at[0], commands);
        error_set(&error, "\"%s\" is neither a command nor a compiler%s", words.at[0],
                  *hint ? hint : "; see asneeded --help");
        return trouble(&error);
    }
    Tool tool = tool_find(arena, words.at[0], &error);
    if (!tool.path)
        return no_tool(tool, &error, spelling_hint(arena, words.at[0], commands));
    /* Another of our names knows better what it stands for, and does the whole job. */
    return wrap(arena, tool, words, drives_linker(words), tool_is_asneeded(arena, tool.path));
}

int command_alias(Arena *arena, const char *name, Strings args) {
    Strings words = toolchain_command(arena, name);
    strings_append(arena, &words, args);
    Error error = {.arena = arena};
    Tool tool = tool_find(arena, words.at[0], &error);
    if (!tool.path)
        return no_tool(tool, &error, text_format(arena, ", which asneeded-%s stands for", name));
    return wrap(arena, tool, words, toolchain_is_linker(name),
                toolchain_is_companion(name) || tool_is_asneeded(arena, tool.path));
}

int command_shim(Arena *arena, const char *name, Strings args) {
    bool for_linker = toolchain_is_linker(name);
    /* That is where gcc would have looked next. A cross gcc's linker is not the ld on PATH. */
    Strings first_dirs = for_linker ? environment_dirs(arena, "COMPILER_PATH") : (Strings){0};
    Error error = {.arena = arena};
    Tool tool = tool_behind_shim(arena, name, first_dirs, nesting_inherited(), &error);
    if (!tool.path)
        return no_tool(tool, &error, "");
    Strings words = strings_of(arena, name);
    strings_append(arena, &words, args);
    return wrap(arena, tool, words, for_linker, false);
}

int command_explain(Arena *arena, Strings args) {
    Error error = {.arena = arena};
    if (!args.len || args.at[0][0] == '-') {
        error_set(&error, "usage: asneeded explain COMPILER ARGS...");
        return trouble(&error);
    }
    const char *alias = text_after(path_base(args.at[0]), "asneeded-");
    Strings words = alias ? toolchain_command(arena, alias) : strings_of(arena, args.at[0]);
    strings_append(arena, &words, strings_after(args, 1));
    Tool tool = tool_find(arena, words.at[0], &error);
    if (!tool.path)
        return no_tool(tool, &error, "");
    const Call *call =
        call_prepare(arena, invocation_of(arena, tool, words, drives_linker(words)), &error);
    if (!call)
        return trouble(&error);
    const Plan *plan = call->command->mode == MODE_LINK ? plan_link(call) : NULL;
    if (call->rules->matcher.error.message)
        return trouble(&call->rules->matcher.error);
    Record record = record_of_call(call, plan);
    Buffer out = {.arena = arena};
    write_explanation(&out, &record);
    return emit(&out) ? 0 : EXIT_TROUBLE;
}
