#include "wrap/call.h"

#include "base/path.h"
#include "cmdline/probe.h"
#include "host/environment.h"
#include "host/file.h"
#include "host/journal.h"
#include "host/process.h"
#include "judge/judge.h"
#include "report/message.h"
#include "rewrite/strip.h"
#include "rules/load.h"

#include <unistd.h>

/* Well below the 128 KiB that Linux allows one argument. */
enum { LONGEST_INLINE = 32768 };

static const char *compiler_path(const Call *call) {
    const char *name = call->prefix.at[call->prefix.len - 1];
    const char *path = call->prefix.len == 1
                           ? call->tool.path
                           : tool_find(call->arena, name, &(Error){.arena = call->arena}).path;
    return path ? path : name;
}

Strings call_compiler_words(const Call *call, unsigned roles) {
    Strings words = {0};
    PUSH(call->arena, &words, compiler_path(call));
    EACH (argument, call->stripped->arguments)
        if (ROLE_BIT(argument->option.role) & (roles | ROLE_BIT(ROLE_COMPILER_CHOICE)))
            argument_words(call->arena, argument, &words);
    return words;
}

Compiler call_compiler(const Call *call) {
    return compiler_identify(call->arena, call_compiler_words(call, 0));
}

bool call_is_nvcc(const Call *call) {
    const char *path = compiler_path(call);
    const char *real = file_follow(call->arena, path);
    return text_after(path_base(path), "nvcc") || (real && text_after(path_base(real), "nvcc"));
}

void call_note(Call *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    PUSH(call->arena, &call->record.notes, text_vformat(call->arena, format, args));
    va_end(args);
}

static const Command *edited(const Call *call, const Command *command, Edits edits) {
    return edits.len ? command_parse(call->arena, edits_apply(call->arena, command, edits),
                                     command->for_linker)
                     : command;
}

static Edits repair_lto(const Call *call) {
    Arena *arena = call->arena;
    const Command *command = call->stripped;
    Edits edits = {0};
    if (call->lto == LTO_KEEP || command->for_linker)
        return edits;
    if (lto_has_flags(command))
        edits = lto_repair(arena, command, call->lto, call_compiler(call));
    if (command->mode != MODE_LINK || !command_value(arena, command, ROLE_THINLTO))
        return edits;
    Strings words = call_compiler_words(call, ROLE_BIT(ROLE_LINKER_CHOICE) | ROLE_BIT(ROLE_TARGET));
    if (!compiler_uses_gnu_linker(arena, words))
        return edits;
    return edits_join(
        arena, edits,
        lto_remove_linker_options(arena, command, "GNU ld and gold do not support it"));
}

static void repair_flags(Call *call) {
    RuleSet everywhere = rules_select(call->arena, call->rules, NULL, NULL);
    const Rule *lto = rules_last(&everywhere, RULE_BIT(RULE_LTO));
    call->lto = lto ? (LtoMode)lto->value : LTO_AUTO;
    if (call->given->unclear) {
        call_note(call, "not edited: %s", call->given->unclear);
        return;
    }
    /* A probe must find the compiler as the build will, so it loses the same flags. */
    call->strips = strip_edits(call->arena, call->given, &everywhere);
    call->stripped = edited(call, call->given, call->strips);
    call->repairs = repair_lto(call);
    call->command = edited(call, call->stripped, call->repairs);
}

Call *call_prepare(Arena *arena, Tool tool, Strings words, bool for_linker, Error *error) {
    Call *call = NEW(arena, Call);
    size_t prefix = tool_count_launchers(words) + 1;
    *call = (Call){.arena = arena, .tool = tool, .prefix = {words.at, prefix, prefix}};
    call->rules = judge_default_rules(arena);
    const char *file = rules_locate(arena);
    if (file && !rules_add_file(call->rules, file, false, error))
        return NULL;
    call->given = call->stripped = call->command =
        command_parse(arena, strings_after(words, prefix), for_linker);
    call->record.command = call->given;
    repair_flags(call);
    /* Most calls are compiles with nothing to repair, and nothing is said or logged of those. */
    if (call->given->mode == MODE_LINK || call->command != call->given || call->given->unclear) {
        call->record.directory = call->directory = file_working_directory(arena);
        call->record.probe = call->probe = command_is_probe(arena, call->given, call->directory);
    }
    error->message = call->rules->matcher.error.message;
    return error->message ? NULL : call;
}

static Strings whole_argv(const Call *call, Edits edits) {
    Strings argv = {0};
    strings_append(call->arena, &argv, call->prefix);
    argv.at[0] = call->tool.name;
    strings_append(call->arena, &argv, edits_apply(call->arena, call->command, edits));
    return argv;
}

Strings call_argv(const Call *call, Edits edits) {
    Arena *arena = call->arena;
    Strings argv = whole_argv(call, edits);
    if (!call->given->expansion.files || (!edits.len && call->command == call->given))
        return argv;
    size_t prefix = call->prefix.len;
    const char *text = response_write(arena, strings_after(argv, prefix));
    const char *file = strlen(text) > LONGEST_INLINE ? file_in_memory(arena, text, true) : NULL;
    if (file) {
        argv.len = prefix;
        PUSH(arena, &argv, text_format(arena, "@%s", file));
    }
    return argv;
}

Call call_as_given(const Call *call) {
    Call plain = *call;
    plain.command = plain.stripped = call->given;
    plain.strips = plain.repairs = (Edits){0};
    return plain;
}

void call_record(Call *call, Edits edits) {
    call->record.argv = whole_argv(call, edits);
    record_add_edits(call->arena, &call->record, call->given, call->strips);
    record_add_edits(call->arena, &call->record, call->stripped, call->repairs);
    record_add_edits(call->arena, &call->record, call->command, edits);
}

void call_report(Call *call) {
    Record *record = &call->record;
    /* configure takes any message from a test program for a failure. */
    bool verbose = environment_flag("ASNEEDED_VERBOSE") && !call->probe;
    Buffer text = {.arena = call->arena};
    if (verbose) {
        write_record_verbose(&text, record);
        file_write_all(STDERR_FILENO, text.data, text.len);
    }
    const char *log = environment_value("ASNEEDED_LOG");
    if (!log || (call->given->mode == MODE_LINK ? call->nested : !record->steps.len))
        return;
    record->own_time = process_cpu_time(false);
    text = (Buffer){.arena = call->arena};
    write_record_json(&text, record);
    Error error = {.arena = call->arena};
    if (!journal_append(call->arena, log, buffer_text(&text), &error) && !call->probe)
        say(call->arena, LEVEL_WARNING, "%s", error.message);
}
