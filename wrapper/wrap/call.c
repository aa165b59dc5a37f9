#include "wrap/call.h"

#include "base/text.h"
#include "cmdline/command.h"
#include "judge/judge.h"
#include "os/environment.h"
#include "os/file.h"
#include "output/output.h"
#include "rewrite/repair.h"
#include "rules/rules.h"

/* Well below the 128 KiB that Linux allows one argument. */
enum { LONGEST_INLINE = 32768 };

static const Roles toolchain_roles =
    ROLE_BIT(ROLE_TARGET) | ROLE_BIT(ROLE_SYSROOT) | ROLE_BIT(ROLE_LINKER_CHOICE);

/* How many of the invocation's words come before the compiler's arguments. */
static size_t leading_words(const Invocation *invocation) {
    return invocation->launchers + 1 + invocation->subcommand;
}

static Strings compiler_words(const Call *call) {
    const Invocation *invocation = &call->invocation;
    Strings words = strings_of(call->arena, invocation->compiler);
    for (size_t i = invocation->launchers + 1; i < leading_words(invocation); i++)
        PUSH(call->arena, &words, invocation->words.at[i]);
    return words;
}

static Strings words_with_roles(Arena *arena, Strings words, const Command *command, Roles roles) {
    EACH (argument, command->arguments)
        if (ROLE_BIT(argument->option.role) & (roles | ROLE_BIT(ROLE_COMPILER_CHOICE)))
            argument_words(arena, argument, &words);
    return words;
}

Strings call_compiler(const Call *call) {
    return words_with_roles(call->arena, compiler_words(call), call->stripped, 0);
}

Strings call_toolchain_of(Arena *arena, const char *compiler, const Command *command) {
    return words_with_roles(arena, strings_of(arena, compiler), command, toolchain_roles);
}

Strings call_toolchain(const Call *call) {
    const Command *driver = call->invocation.driver;
    return words_with_roles(call->arena, compiler_words(call), driver ? driver : call->stripped,
                            toolchain_roles);
}

void call_explain_failure(const Call *call) {
    if (call->foreign.suspect && !call->probe && !call->dry_run)
        say_each(call->arena, LEVEL_NOTE,
                 foreign_notes(call->arena, call->command, call_toolchain(call)));
}

RuleSet call_rules(const Call *call, const char *soname) {
    return rules_select(call->arena, call->rules, call->output, soname);
}

unsigned call_output_tag(const Call *call) {
    const char *dir = file_real_path(call->arena, path_dir(call->arena, call->given->output));
    return nesting_tag(dir ? path_join(call->arena, dir, path_base(call->output)) : call->output);
}

static const Command *edited(const Call *call, const Command *command, Edits edits) {
    return edits.len ? command_parse(call->arena, edits_apply(call->arena, command, edits),
                                     command->dialect)
                     : command;
}

static Edits repair_lto(const Call *call) {
    Arena *arena = call->arena;
    const Command *command = call->stripped;
    Edits edits = {0};
    bool is_linker = call->invocation.is_linker;
    if (call->lto == LTO_KEEP || (is_linker && !call->invocation.driver))
        return edits;
    if (!is_linker && lto_has_flags(command))
        edits =
            lto_repair(arena, command, call->lto, compiler_identify(arena, call_compiler(call)));
    if (command->mode != MODE_LINK || !command_option(command, ROLE_BIT(ROLE_THINLTO)) ||
        compiler_linker(arena, call_toolchain(call)) != LINKER_GNU)
        return edits;
    return edits_join(
        arena, edits,
        lto_remove_linker_options(arena, command, "GNU ld and gold do not support it"));
}

static void repair_flags(Call *call) {
    RuleSet everywhere = rules_select(call->arena, call->rules, NULL, NULL);
    const Rule *lto = rules_last(&everywhere, RULE_BIT(RULE_LTO));
    call->lto = lto ? (LtoMode)lto->value : LTO_AUTO;
    if (call->given->unclear)
        return;
    /* A probe must find the compiler as the build will, so it loses the same flags. */
    call->strips = strip_edits(call->arena, call->given, &everywhere);
    call->stripped = edited(call, call->given, call->strips);
    if (!call->invocation.is_linker)
        call->foreign = foreign_repair(call->arena, call->stripped, call_toolchain(call),
                                       call->invocation.file, strip_foreign_rule(&everywhere));
    call->repairs = edits_join(call->arena, repair_lto(call), call->foreign.edits);
    call->command = edited(call, call->stripped, call->repairs);
}

/* A symlink such as cc may lead to a compiler with a dialect of its own. */
static Dialect dialect_of(const Invocation *invocation) {
    if (invocation->is_linker)
        return DIALECT_LD;
    Dialect dialect = dialect_of_compiler(invocation->compiler);
    return dialect == DIALECT_GCC && invocation->file ? dialect_of_compiler(invocation->file)
                                                      : dialect;
}

static void locate_output(Call *call) {
    Arena *arena = call->arena;
    call->directory = file_working_directory(arena);
    call->output = path_clean(
        arena, path_from(arena, call->directory ? call->directory : "/", call->given->output));
    /* For "gcc conftest.c", the linker gets an object with a random name. */
    const Command *driver = call->invocation.driver;
    call->probe = command_is_probe(arena, call->given, call->directory) ||
                  (driver && command_is_probe(arena, driver, call->directory)) ||
                  rules_name_probe(arena, call->rules, call->output);
    unsigned watched = call->invocation.nesting.output;
    /* Under LTO, gcc first runs "ld -r" on files of its own. */
    call->nested = watched && (watched == call_output_tag(call) ||
                               (call->invocation.is_linker && !call->given->dynamic));
}

const Call *call_prepare(Arena *arena, Invocation invocation, Error *error) {
    Call *call = NEW(arena, Call);
    *call = (Call){.arena = arena,
                   .invocation = invocation,
                   .rules = judge_bare_rules(arena),
                   .dry_run = environment_flag("ASNEEDED_DRY_RUN"),
                   .recorded =
                       environment_value("ASNEEDED_LOG") || environment_flag("ASNEEDED_VERBOSE")};
    if (!rules_add_usual(call->rules, &call->rules_file, error))
        return NULL;
    call->given = call->stripped = call->command =
        command_parse(arena, strings_after(invocation.words, leading_words(&invocation)),
                      dialect_of(&invocation));
    repair_flags(call);
    /*
     * The built-in rules are all about libraries, and reading them would be most of the wrapper's
     * work in a compile.
     */
    if (call->command->mode == MODE_LINK)
        rules_add_built_in(call->rules);
    /* Most calls are compiles with nothing to repair, and nothing is said or logged of those. */
    if (call->given->mode == MODE_LINK || call->command != call->given || call->given->unclear ||
        call->foreign.suspect)
        locate_output(call);
    error->message = call->rules->matcher.error.message;
    return error->message ? NULL : call;
}

const Call *call_as_given(const Call *call) {
    Call *plain = NEW(call->arena, Call);
    *plain = *call;
    plain->command = plain->stripped = call->given;
    plain->strips = plain->repairs = (Edits){0};
    return plain;
}

Strings call_words(const Call *call, Edits edits) {
    Arena *arena = call->arena;
    Strings argv = strings_of(arena, call->invocation.tool.name);
    for (size_t i = 1; i < leading_words(&call->invocation); i++)
        PUSH(arena, &argv, call->invocation.words.at[i]);
    strings_append(arena, &argv, edits_apply(arena, call->command, edits));
    return argv;
}

Strings call_argv(const Call *call, Edits edits) {
    Arena *arena = call->arena;
    if (call->dry_run || (!edits.len && call->command == call->given))
        return call_words(call_as_given(call), (Edits){0});
    Strings argv = call_words(call, edits);
    if (!call->given->expansion.files)
        return argv;
    size_t prefix = leading_words(&call->invocation);
    const char *text = response_write(arena, strings_after(argv, prefix));
    const char *file = strlen(text) > LONGEST_INLINE ? file_in_memory(arena, text, true) : NULL;
    if (file) {
        argv.len = prefix;
        PUSH(arena, &argv, response_word(arena, call->given->dialect, file));
    }
    return argv;
}
