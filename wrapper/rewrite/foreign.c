/*
 * The table says whether a flag may be removed, and the compiler says whether it has to be. With no
 * rule, the table alone picks the few calls that are worth waiting for, and the compiler is asked
 * only after one of those has failed.
 */
#include "base/text.h"
#include "os/file.h"
#include "rewrite/flags.h"
#include "rewrite/repair.h"

/* It has to compile with no warning, even under -Weverything and -pedantic. */
#define PLAIN_C "typedef int conftest;\n"

typedef struct {
    char names[80]; /* its suffixes and its names for -x, each between spaces */
    char suffix[4];
    unsigned languages;
    char source[64];
} SourceKind;

enum { KIND_C, KIND_CXX };

static const SourceKind kinds[] = {
    /* g++ compiles a .c file as C++, and a wrapper of g++ can have any name. */
    [KIND_C] = {" c h i c-header cpp-output ", "c", LANGUAGE_C,
                "#ifdef __cplusplus\n#error\n#endif\n" PLAIN_C},
    [KIND_CXX] = {" cc cp cxx cpp CPP c++ C CC ii cppm hh H hp hxx hpp HPP h++ tcc c++-header ",
                  "cc", LANGUAGE_CXX, PLAIN_C},
    {" cu cuda hip ", "cc", LANGUAGE_CXX, PLAIN_C},
    {" m mi objective-c ", "m", LANGUAGE_C, PLAIN_C},
    {" mm M objective-c++ ", "mm", LANGUAGE_CXX, PLAIN_C},
    {" f for ftn F FOR FTN fpp FPP f77 f77-cpp-input ", "f", LANGUAGE_FORTRAN, "      end\n"},
    {" f90 f95 f03 f08 F90 F95 F03 F08 f95-cpp-input ", "f90", LANGUAGE_FORTRAN, "      end\n"},
    {" s assembler ", "s", 0, ""},
    {" S sx assembler-with-cpp ", "S", 0, ""},
};

typedef struct {
    const Argument *argument;
    FlagFacts facts;
    bool rejected;
    bool moot; /* it has been shown to have no effect on this target */
} GivenFlag;

typedef struct {
    Arena *arena;
    const Command *command;
    Strings toolchain;
    VEC(GivenFlag) flags;
    unsigned kinds;     /* a bit for each of `kinds` that the line compiles */
    unsigned languages; /* those of its sources */
    bool other_source;  /* a source is of none of those kinds */
} FlagLine;

static void add_source(FlagLine *line, const char *name) {
    const char *word = text_concat(line->arena, text_concat(line->arena, " ", name), " ");
    size_t i = 0;
    while (i < COUNT(kinds) && !strstr(kinds[i].names, word))
        i++;
    line->other_source = line->other_source || i == COUNT(kinds);
    line->kinds |= i < COUNT(kinds) ? 1U << i : 0;
    line->languages |= i < COUNT(kinds) ? kinds[i].languages : 0;
}

static FlagLine line_of(Arena *arena, const Command *command, Strings toolchain) {
    FlagLine line = {arena, command, .toolchain = toolchain};
    EACH (argument, command->arguments) {
        FlagFacts facts = flag_facts(arena, argument);
        if (facts.effect != EFFECT_NOT_ASKED)
            PUSH(arena, &line.flags, (GivenFlag){argument, .facts = facts});
    }
    EACH (source, command->sources)
        add_source(&line, source->language ? source->language : source->suffix);
    /* "cc -E -" reads C. Any other file that is compiled is in a language that is not known. */
    EACH (item, command->line.items) {
        if (command->mode == MODE_COMPILE && !command->sources.len && item->role == ROLE_INPUT)
            add_source(&line, text_equal(item->value, "-") ? "c" : "?");
    }
    return line;
}

static bool is_for_other_language(const FlagLine *line, const GivenFlag *flag) {
    return flag->facts.languages && !(flag->facts.languages & line->languages);
}

/* Why the program is the same without the flag, or NULL if it might not be. */
static const char *why_harmless(const FlagLine *line, const GivenFlag *flag) {
    if (is_for_other_language(line, flag))
        return "it is for another language";
    if (flag->moot)
        return "this target computes with no excess precision";
    switch (flag->facts.effect) {
    case EFFECT_DIAGNOSTICS:
        return "it only affects diagnostics";
    case EFFECT_TUNING:
        return "it only tunes the optimiser";
    case EFFECT_DEBUG_FORMAT:
        return "it only affects debug information";
    default:
        return NULL;
    }
}

static const char *why_it_matters(const GivenFlag *flag) {
    switch (flag->facts.effect) {
    case EFFECT_HARDENING:
        return "it is a hardening flag";
    case EFFECT_ABI:
        return "it can change the ABI";
    case EFFECT_FLOATING_POINT:
        return "it can change floating-point results";
    case EFFECT_SANITIZER:
        return "it is a sanitizer's flag";
    case EFFECT_SPECS:
        return "a specs file can add any flag, such as those for hardening";
    case EFFECT_BEHAVIOUR:
        return "it can change what the program does";
    default:
        return "asneeded does not know what it does";
    }
}

/* A specs file may be what is wrong, and clang warns about a linker's flag in a compile. */
static Strings granted_words(const FlagLine *line, bool compiles, bool werror) {
    Strings words = {0};
    for (size_t i = 0; i < line->toolchain.len; i++) {
        const char *word = line->toolchain.at[i];
        if (flag_names_specs(word))
            i += !strchr(word, '=');
        else if (!compiles || !(text_after(word, "-fuse-ld") || text_after(word, "--ld-path")))
            PUSH(line->arena, &words, word);
    }
    if (werror)
        PUSH(line->arena, &words, "-Werror");
    if (!compiles)
        PUSH(line->arena, &words, "-Wl,--version");
    return words;
}

static bool is_named_for_cxx(const char *compiler) {
    return strstr(path_base(compiler), "++") || strstr(path_base(compiler), "cxx");
}

static const char *ask_for_kind(FlagLine *line, FlagQuestion question, size_t kind) {
    question.suffix = kinds[kind].suffix;
    question.source = kinds[kind].source;
    bool skipped = kind == KIND_C && is_named_for_cxx(line->toolchain.at[0]);
    const char *answer = skipped ? NULL : flags_ask(line->arena, &question);
    if (answer || kind != KIND_C)
        return answer;
    line->languages = line->kinds == 1U << KIND_C ? LANGUAGE_CXX : line->languages | LANGUAGE_CXX;
    return ask_for_kind(line, question, KIND_CXX);
}

/*
 * PostgreSQL exports -fexcess-precision=standard, which clang does not have before 16. It matters
 * only where arithmetic is wider than its types, as with the x87.
 */
static bool is_moot(const FlagLine *line, const GivenFlag *flag) {
    if (!text_equal(flag->argument->text, "-fexcess-precision=standard"))
        return false;
    FlagQuestion question = {
        granted_words(line, true, false), "c",
        .source = "#if !defined __FLT_EVAL_METHOD__ || __FLT_EVAL_METHOD__\n#error\n#endif\n"};
    EACH (other, line->flags)
        if (other->argument->text[1] == 'm' && !other->rejected)
            argument_words(line->arena, other->argument, &question.compiler);
    return flags_ask(line->arena, &question);
}

/* Marks the flags that the compiler rejects for each of the line's languages. */
static void find_rejected(FlagLine *line, bool werror, bool with_unknown) {
    VEC(GivenFlag *) asked = {0};
    FlagQuestion question = {.compiler = granted_words(line, line->kinds, werror)};
    EACH (flag, line->flags) {
        if (with_unknown || flag->facts.effect != EFFECT_UNKNOWN) {
            PUSH(line->arena, &asked, flag);
            PUSH(line->arena, &question.flags, flag->argument);
        }
    }
    if (!asked.len || line->other_source)
        return;
    Strings answers = {0};
    if (!line->kinds)
        PUSH(line->arena, &answers, flags_ask(line->arena, &question));
    for (size_t kind = 0; kind < COUNT(kinds); kind++)
        if (line->kinds >> kind & 1)
            PUSH(line->arena, &answers, ask_for_kind(line, question, kind));
    for (size_t i = 0; i < asked.len; i++) {
        asked.at[i]->rejected = true;
        EACH (answer, answers)
            if (!*answer || (*answer)[i] != FLAG_REJECTED)
                asked.at[i]->rejected = false;
    }
    EACH (flag, line->flags)
        flag->moot = flag->rejected && is_moot(line, flag);
}

/* The word for a `strip` line that matches just this argument. */
static const char *rule_word(Arena *arena, const Argument *argument) {
    const char *text = argument_text(arena, argument);
    if (strpbrk(text, "*?[]\\\"'$#\n\r\t"))
        return pattern_quote(arena, text, false);
    return strpbrk(text, " ,") ? text_format(arena, "\"%s\"", text) : text;
}

static const char *compiler_name(const FlagLine *line) {
    return path_base(line->toolchain.at[0]);
}

static Strings notes_on_kept(const FlagLine *line) {
    Arena *arena = line->arena;
    Strings notes = {0};
    EACH (flag, line->flags)
        if (flag->rejected && !why_harmless(line, flag))
            strings_add_once(
                arena, &notes,
                text_format(arena,
                            "%s rejects %s, and \"strip foreign\" does not remove it, because %s; "
                            "to build without it, add the rule: strip %s",
                            compiler_name(line), argument_text(arena, flag->argument),
                            why_it_matters(flag), rule_word(arena, flag->argument)));
    return notes;
}

static bool makes_warnings_fatal(const Command *command) {
    bool fatal = false;
    EACH (argument, command->arguments)
        fatal = text_equal(argument->text, "-Werror") ||
                (fatal && !text_equal(argument->text, "-Wno-error"));
    EACH (argument, command->arguments)
        fatal = fatal && !text_equal(argument->text, "-w");
    return fatal;
}

Strings foreign_notes(Arena *arena, const Command *command, Strings toolchain) {
    FlagLine line = line_of(arena, command, toolchain);
    find_rejected(&line, makes_warnings_fatal(command), true);
    Strings harmless = {0};
    EACH (flag, line.flags)
        if (flag->rejected && why_harmless(&line, flag))
            strings_add_once(arena, &harmless, argument_text(arena, flag->argument));
    Strings notes = {0};
    if (harmless.len)
        PUSH(arena, &notes,
             text_format(arena,
                         "%s rejects %s, which the program does not depend on; to remove such "
                         "flags, build with: asneeded run --rule 'strip foreign' -- COMMAND",
                         compiler_name(&line), strings_summary(arena, harmless, 6)));
    strings_append(arena, &notes, notes_on_kept(&line));
    return notes;
}

static Family family_by_name(const char *path) {
    const char *name = path ? path_base(path) : "";
    if (strstr(name, "clang"))
        return FAMILY_CLANG;
    bool gnu = strstr(name, "gcc") || strstr(name, "g++") || strstr(name, "gfortran");
    return gnu ? FAMILY_GCC : FAMILY_UNKNOWN;
}

static bool looks_foreign(const FlagLine *line, const GivenFlag *flag, Family family) {
    const char *value = flag->argument->option.value;
    if (flag->facts.effect == EFFECT_SPECS && strchr(value, '/') && !file_exists(value))
        return true;
    return (flag->facts.only != FAMILY_UNKNOWN && flag->facts.only != family) ||
           (line->kinds && is_for_other_language(line, flag));
}

static bool is_host_flag(const Argument *argument) {
    static const char *const hosts[] = {"-[fWm]*",    "-g?*",      "-pthread", "-pipe",
                                        "-pedantic*", "-rdynamic", NULL};
    /* nvcc hands the flag to a shell. And it has to know the target itself. */
    return argument->option.span == 1 && text_matches_any(argument->text, hosts) &&
           !strpbrk(argument->text, " \t\n\"'\\$`;&|<>()*?[]{}#~!") &&
           argument->option.role != ROLE_TARGET && argument->option.role != ROLE_NO_LINK &&
           !lto_is_flag(argument->text);
}

/* MPI's flags, such as -pthread and -Wl,-rpath,/opt/mpi/lib, are written for the host compiler. */
static Edits respell_for_nvcc(Arena *arena, const Command *command, const char *nvcc) {
    Edits edits = {0};
    FlagQuestion question = {.compiler = strings_of(arena, nvcc)};
    /* Unlike --version, this has the other flags checked. It needs no host compiler either. */
    PUSH(arena, &question.compiler, "--list-gpu-arch");
    bool forwards = false;
    EACH (argument, command->arguments) {
        const char *list = text_after(argument->text, "-Wl,");
        if (list)
            PUSH(arena, &edits,
                 (Edit){EDIT_REPLACE, argument, .text = text_concat(arena, "-Xlinker=", list),
                        .reason = "nvcc does not support -Wl,"});
        else if (is_host_flag(argument))
            PUSH(arena, &question.flags, argument);
        forwards = forwards || strstr(argument->text, "-forward-unknown-to-host-compiler") ||
                   strstr(argument->text, "-forward-unknown-opts");
    }
    const char *answer = question.flags.len && !forwards ? flags_ask(arena, &question) : NULL;
    for (size_t i = 0; answer && i < question.flags.len; i++) {
        /* A bare comma would part two flags. */
        const char *flag =
            strings_join(arena, text_split(arena, question.flags.at[i]->text, ","), "\\,");
        if (answer[i] == FLAG_REJECTED)
            PUSH(arena, &edits,
                 (Edit){EDIT_REPLACE, question.flags.at[i],
                        .text = text_concat(arena, "-Xcompiler=", flag),
                        .reason = "it is a flag of the host compiler, and nvcc rejects it"});
    }
    return edits;
}

static const char *removal_reason(const FlagLine *line, const Rule *rule, const char *why) {
    const char *parts[] = {compiler_name(line),       " rejects it, and ", why,
                           " (\"strip foreign\" at ", rule->origin,        ")"};
    return strings_join(line->arena, (Strings){parts, COUNT(parts), 0}, "");
}

ForeignRepair foreign_repair(Arena *arena, const Command *command, Strings toolchain,
                             const char *file, const Rule *rule) {
    if (command->dialect == DIALECT_NVCC)
        return (ForeignRepair){.edits = respell_for_nvcc(arena, command, toolchain.at[0])};
    FlagLine line = line_of(arena, command, toolchain);
    ForeignRepair repair = {0};
    if (!rule) {
        Family family = family_by_name(file);
        family = family == FAMILY_UNKNOWN ? family_by_name(toolchain.at[0]) : family;
        EACH (flag, line.flags)
            repair.suspect = repair.suspect || looks_foreign(&line, flag, family);
        return repair;
    }
    find_rejected(&line, true, false);
    EACH (flag, line.flags) {
        const char *why = flag->rejected ? why_harmless(&line, flag) : NULL;
        if (why)
            PUSH(arena, &repair.edits,
                 (Edit){EDIT_REMOVE, flag->argument, .reason = removal_reason(&line, rule, why)});
        else if (flag->rejected || flag->facts.effect == EFFECT_UNKNOWN)
            repair.suspect = true;
    }
    repair.notes = notes_on_kept(&line);
    return repair;
}
