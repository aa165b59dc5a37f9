#include "base/text.h"
#include "commands/commands.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"
#include "output/output.h"
#include "shims/shims.h"
#include "shims/tool.h"
#include "wrap/attempt.h"
#include "wrap/record.h"

#include <sys/wait.h>

int command_no_tool(bool exists, const Error *error, const char *hint) {
    say(error->arena, LEVEL_ERROR, "%s%s", error->message, exists ? "" : hint);
    return exists ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND;
}

int command_trouble(const Error *error) {
    say(error->arena, LEVEL_ERROR, "%s", error->message);
    return EXIT_TROUBLE;
}

static _Noreturn void pass_through(Arena *arena, Tool tool, Strings words) {
    words.at[0] = tool.name;
    process_exec(arena, tool.path, words);
}

/* A dry run fails nothing, not even on bad rules. */
static int refuse(const Invocation *invocation, const Error *error) {
    if (!environment_flag("ASNEEDED_DRY_RUN"))
        return command_trouble(error);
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
    Strings argv = call_argv(call, (Edits){0});
    Supervisor supervisor;
    /* Only a call that a note might explain is waited for. Any other call execs the compiler. */
    if (!call->foreign.suspect || call->probe || call->dry_run ||
        !supervisor_start(&supervisor, call->arena))
        process_exec(call->arena, invocation->tool.path, argv);
    int status = supervisor_run(&supervisor, invocation->tool.path, argv, false).status;
    supervisor_release(&supervisor, NULL);
    if (WIFEXITED(status) && status != 0 && !supervisor_interrupt(&supervisor))
        call_explain_failure(call);
    return process_mirror(status);
}

/* In a cross build, a compiler that was given no shim may be the build machine's. */
static bool is_for_build(const Call *call, const char *shim_dir) {
    return intercept_target(call->arena, shim_dir) &&
           (!call->invocation.is_linker || call->invocation.driver) &&
           cross_is_for_build(call->arena, call_toolchain(call));
}

typedef enum {
    HANDLE,
    HANDLE_UNLESS_FOR_BUILD,
    PASS_THROUGH,
    PASS_THROUGH_FOR_BUILD, /* the same, for the build machine's compiler in a cross build */
} Handling;

/* `shim_dir` is the result of intercept_remove. */
static int wrap(Arena *arena, Invocation invocation, Handling handling, const char *shim_dir) {
    Nesting above = nesting_inherited();
    if (above.depth >= NESTING_DEEPEST) {
        say(arena, LEVEL_ERROR,
            "%s leads back to asneeded, again and again; name the real compiler",
            invocation.words.at[0]);
        return STATUS_CANNOT_RUN;
    }
    invocation.nesting =
        (Nesting){above.depth + 1, nesting_tag(invocation.tool.path), above.output};
    nesting_pass_on(invocation.nesting);
    EACH (word, invocation.words)
        *word = mirror_undo(arena, shim_dir, *word);
    if (shim_dir)
        toolchain_unmask_for_cache(arena, &invocation);
    if (handling == PASS_THROUGH_FOR_BUILD)
        watch_note_link();
    if (handling == PASS_THROUGH || handling == PASS_THROUGH_FOR_BUILD ||
        environment_flag("ASNEEDED_DISABLE"))
        pass_through(arena, invocation.tool, invocation.words);
    Error error = {.arena = arena};
    const Call *call = call_prepare(arena, invocation, &error);
    if (!call)
        return refuse(&invocation, &error);
    if (call->given->mode == MODE_LINK && !call->probe)
        watch_note_link();
    if (handling == HANDLE_UNLESS_FOR_BUILD && is_for_build(call, shim_dir))
        pass_through(arena, invocation.tool, invocation.words);
    return carry_out(call);
}

/* The shim of a cache handles only compilers that have shims, so the job is not left to it. */
static Tool find_first_tool(Arena *arena, const char *name, Error *error) {
    Tool tool = tool_find(arena, name, error);
    const char *real = tool.path && tool_is_cache(name) ? tool_pinned(arena, tool.path) : NULL;
    return real ? (Tool){real, real} : tool;
}

static bool is_compiler_name(const char *name) {
    return tool_has_compiler_name(name) || toolchain_is_linker(name);
}

/* "asneeded setup" must not run whatever program has that name. */
static bool is_guessed_command(Strings words) {
    return words.len == 1 && !strchr(words.at[0], '/') && !is_compiler_name(words.at[0]);
}

bool command_is_renamed_copy(Arena *arena, const char *invoked_as) {
    const char *name = path_base(invoked_as);
    const char *alias = text_after(name, "asneeded-"), *tool = alias ? alias : name;
    if (is_compiler_name(tool) || text_equal(alias, "fc") || toolchain_is_companion(tool) ||
        cmake_is_name(tool))
        return false;
    /* After "ld.so PROGRAM", the kernel knows only the loader's path. */
    const char *program =
        name != invoked_as ? file_follow(arena, invoked_as) : environment_program(arena);
    return program && text_equal(path_base(program), name);
}

/* "asneeded ./app", or a list of programs, is typed as for ldd. No compiler is called like that. */
static bool is_file_to_inspect(Arena *arena, Strings words) {
    const char *first = words.at[0];
    if (words.len == 1)
        return strchr(first, '/') ? file_exists(first)
                                  : !is_compiler_name(first) && file_is_regular(first);
    /* Any program may be a launcher: "asneeded ./time-it /usr/bin/gcc -c x.c". */
    EACH (word, words)
        if (**word == '-')
            return false;
    return !is_compiler_name(path_base(words.at[1])) && !is_compiler_name(path_base(first)) &&
           file_is_regular(first) &&
           (library_suffix(path_base(first)) ||
            binary_read(arena, words.at[1], false)->kind == BINARY_PROGRAM);
}

int command_launch(Arena *arena, Strings words, Strings commands) {
    Error error = {.arena = arena};
    if (is_file_to_inspect(arena, words)) {
        error_set(&error,
                  "%s is not run; \"asneeded tree %s\" shows what it loads, and \"asneeded check "
                  "%s\" judges it",
                  words.at[0], words.at[0], words.at[0]);
        return command_trouble(&error);
    }
    if (is_guessed_command(words)) {
        const char *hint = spelling_hint(arena, words.at[0], commands);
        error_set(&error, "\"%s\" is neither a command nor a compiler%s", words.at[0],
                  *hint ? hint : "; see asneeded --help");
        return command_trouble(&error);
    }
    Tool tool = find_first_tool(arena, words.at[0], &error);
    if (!tool.path)
        return command_no_tool(tool.name, &error, spelling_hint(arena, words.at[0], commands));
    /* Another of our names knows better what it stands for, and does the whole job. */
    Handling handling = tool_is_asneeded(arena, tool.path) ? PASS_THROUGH : HANDLE_UNLESS_FOR_BUILD;
    return wrap(arena, toolchain_invocation(arena, tool, words, toolchain_drives_linker(words)),
                handling, intercept_remove(arena));
}

int command_alias(Arena *arena, const char *name, Strings args) {
    const char *shim_dir = intercept_remove(arena);
    Strings words = toolchain_command(arena, name);
    strings_append(arena, &words, args);
    Error error = {.arena = arena};
    Tool tool = find_first_tool(arena, words.at[0], &error);
    if (!tool.path)
        return command_no_tool(tool.name, &error,
                               text_format(arena, ", which asneeded-%s stands for", name));
    bool untouched = toolchain_is_companion(name) || tool_is_asneeded(arena, tool.path);
    return wrap(arena, toolchain_invocation(arena, tool, words, toolchain_is_linker(name)),
                untouched ? PASS_THROUGH : HANDLE, shim_dir);
}

static int run_cmake(Arena *arena, Tool tool, Strings words) {
    Error error = {.arena = arena};
    if (!(words = cmake_prepare(arena, words, &error)).len)
        return command_trouble(&error);
    pass_through(arena, tool, words);
}

static int wrap_caught(Arena *arena, Strings words) {
    const char *shim_dir = intercept_remove(arena);
    Strings driver = intercept_driver(arena);
    const Command *command =
        driver.len ? command_parse(arena, strings_after(driver, 1), DIALECT_GCC) : NULL;
    Error error = {.arena = arena};
    Tool tool =
        intercept_linker(arena, command ? call_toolchain_of(arena, driver.at[0], command) : driver,
                         intercept_target(arena, shim_dir), &error);
    if (!tool.path)
        return command_no_tool(tool.name, &error, "");
    Invocation invocation = toolchain_invocation(arena, tool, words, true);
    invocation.compiler = command ? driver.at[0] : tool.path;
    invocation.driver = command;
    return wrap(arena, invocation, HANDLE_UNLESS_FOR_BUILD, shim_dir);
}

int command_shim(Arena *arena, const char *name, Strings args) {
    Strings words = strings_of(arena, name);
    strings_append(arena, &words, args);
    if (intercept_is_active())
        return wrap_caught(arena, words);
    bool for_cmake = cmake_is_name(name);
    bool for_linker = toolchain_is_linker(name);
    /* A cache may turn out to run something else, whose links still have to be intercepted. */
    bool keeps_interception = for_cmake || tool_is_cache(name);
    const char *shim_dir = keeps_interception ? NULL : intercept_remove(arena);
    /* That is where gcc would have looked next. A cross gcc's linker is not the ld on PATH. */
    Strings first_dirs = for_linker ? environment_dirs(arena, "COMPILER_PATH") : (Strings){0};
    Error error = {.arena = arena};
    Tool tool = tool_behind_shim(arena, name, first_dirs, nesting_inherited(), &error);
    if (!tool.path)
        return command_no_tool(tool.name, &error, "");
    if (for_cmake)
        return run_cmake(arena, tool, words);
    Invocation invocation = toolchain_invocation(arena, tool, words, for_linker);
    if (toolchain_is_other_work(arena, &invocation))
        return wrap(arena, invocation, PASS_THROUGH, shim_dir);
    return wrap(arena, invocation,
                shims_bypass_interception(environment_invoked_path()) ? PASS_THROUGH_FOR_BUILD
                                                                      : HANDLE,
                keeps_interception ? intercept_remove(arena) : shim_dir);
}
