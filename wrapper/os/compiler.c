#include "os/compiler.h"

#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"

#include <stdlib.h>

static const char *const family_names[] = {
    [FAMILY_UNKNOWN] = "an unknown compiler",
    [FAMILY_GCC] = "gcc",
    [FAMILY_CLANG] = "clang",
    [FAMILY_NVCC] = "nvcc",
    [FAMILY_FLANG] = "flang",
};

/* The first macro that is defined decides: many compilers pose as gcc. */
static const struct {
    const char *definition;
    Family family;
} signatures[] = {
    {"#define __NVCOMPILER_MAJOR__ ", FAMILY_UNKNOWN},
    {"#define __PGIC__ ", FAMILY_UNKNOWN},
    {"#define __NVCC__ ", FAMILY_NVCC},
    {"#define __clang_major__ ", FAMILY_CLANG},
    {"#define __INTEL_COMPILER ", FAMILY_UNKNOWN},
    {"#define __TINYC__ ", FAMILY_UNKNOWN},
    {"#define _CRAYC ", FAMILY_UNKNOWN},
    {"#define __GNUC__ ", FAMILY_GCC},
};

/* Through these, one wrapper script or masquerade can stand for different compilers. */
static const char *const selectors[] = {
    "PATH",
    "LIBRARY_PATH",
    "MPICH_CC",
    "MPICH_CXX",
    "MPICH_FC",
    "OMPI_CC",
    "OMPI_CXX",
    "OMPI_FC",
    "I_MPI_CC",
    "I_MPI_CXX",
    "I_MPI_FC",
    "PE_ENV",
    "SPACK_CC",
    "SPACK_CXX",
    "SPACK_FC",
    "REALGCC",
    "CCACHE_COMPILER",
    "ASNEEDED_CC",
    "ASNEEDED_CXX",
    "ASNEEDED_FC",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
};

static const char *ask(Arena *arena, Strings words, const char *question) {
    Strings argv = {0};
    strings_append(arena, &argv, words);
    strings_append(arena, &argv, text_split(arena, question, " "));
    return process_ask(arena, argv);
}

const char *compiler_cache_key(Arena *arena, const char *topic, Strings words) {
    const char *stamp = file_stamp(arena, words.at[0]);
    Buffer key = {.arena = arena};
    buffer_add(&key, topic);
    buffer_char(&key, '\n');
    buffer_add(&key, stamp ? stamp : "");
    EACH (word, words) {
        buffer_char(&key, '\n');
        buffer_add(&key, *word);
    }
    for (size_t i = 0; i < COUNT(selectors); i++) {
        const char *value = environment_value(selectors[i]);
        buffer_char(&key, '\n');
        buffer_add(&key, value ? value : "");
    }
    /* As in "-Btools", a flag may name a relative directory. */
    EACH (word, words)
        if (text_after(*word, "-B") && (*word)[2] != '/')
            buffer_add(&key, file_absolute(arena, "."));
    return buffer_text(&key);
}

static Compiler from_macros(const char *macros) {
    for (size_t i = 0; i < COUNT(signatures); i++) {
        const char *found = strstr(macros, signatures[i].definition);
        if (found)
            return (Compiler){signatures[i].family,
                              (int)strtol(found + strlen(signatures[i].definition), NULL, 10)};
    }
    return (Compiler){0};
}

/* For drivers that cannot preprocess C in the usual way. */
static Compiler from_version(const char *version) {
    if (strstr(version, "Cuda compilation tools"))
        return (Compiler){FAMILY_NVCC, 0};
    const char *flang = strstr(version, "flang") ? strstr(version, " version ") : NULL;
    if (flang)
        return (Compiler){FAMILY_FLANG, (int)strtol(flang + strlen(" version "), NULL, 10)};
    const char *number = text_after(version, "GNU Fortran") ? strstr(version, ") ") : NULL;
    return number ? (Compiler){FAMILY_GCC, (int)strtol(number + 2, NULL, 10)} : (Compiler){0};
}

/* No answer at all may be a passing fault, so it is not kept. */
static const char *remembered(Arena *arena, const char *topic, Strings words,
                              const char *(*find_out)(Arena *arena, Strings words)) {
    const char *key = compiler_cache_key(arena, topic, words);
    const char *answer = cache_get(arena, CACHE_ANSWERS, key);
    if (!answer && (answer = find_out(arena, words)))
        cache_put(arena, CACHE_ANSWERS, key, answer);
    return answer ? answer : "";
}

/*
 * A topic that changes when a compiler or linker is installed, removed or replaced. Any of those
 * changes the directory that holds it.
 */
static const char *linker_topic(Arena *arena, const char *topic, Strings words) {
    Strings dirs = environment_dirs(arena, "PATH");
    strings_append(arena, &dirs, environment_dirs(arena, "COMPILER_PATH"));
    PUSH(arena, &dirs, path_dir(arena, words.at[0]));
    Strings parts = strings_of(arena, topic);
    EACH (dir, dirs) {
        const char *stamp = **dir == '/' ? file_stamp(arena, *dir) : NULL;
        PUSH(arena, &parts, stamp ? stamp : "");
    }
    return strings_join(arena, parts, " ");
}

static const char *ask_identity(Arena *arena, Strings words) {
    const char *macros = ask(arena, words, "-dM -E -x c /dev/null");
    /* flang may pass over the C file, and print nothing. */
    macros = macros && strstr(macros, "#define") && !strstr(macros, "__flang__") ? macros : NULL;
    const char *version = macros ? NULL : ask(arena, words, "--version");
    if (!macros && !version)
        return NULL;
    Compiler compiler = macros ? from_macros(macros) : from_version(version);
    /* gcc or clang that has failed once, for want of memory or space, must not stay unknown. */
    if (!macros && compiler.family == FAMILY_UNKNOWN)
        return NULL;
    return text_format(arena, "%d %s", compiler.major, family_names[compiler.family]);
}

Compiler compiler_identify(Arena *arena, Strings words) {
    char *name = NULL;
    long major = strtol(remembered(arena, "family", words, ask_identity), &name, 10);
    for (size_t i = 0; i < COUNT(family_names); i++)
        if (*name && text_equal(name + 1, family_names[i]))
            return (Compiler){(Family)i, (int)major};
    return (Compiler){0};
}

const char *compiler_describe(Arena *arena, Compiler compiler) {
    const char *name = family_names[compiler.family];
    bool numbered = compiler.family != FAMILY_UNKNOWN && compiler.family != FAMILY_NVCC;
    return numbered ? text_format(arena, "%s %d", name, compiler.major) : name;
}

/* -### shows each command on a line that starts with a space, with some words in quotes. */
static Strings command_words(Arena *arena, const char *answer) {
    Strings lines = text_split(arena, answer, "\n");
    Strings words = {0};
    EACH (line, lines) {
        for (const char *at = *line; *at == ' ';) {
            bool quoted = *++at == '"';
            size_t len = strcspn(at + quoted, quoted ? "\"" : " ");
            PUSH(arena, &words, text_slice(arena, at + quoted, len));
            at += quoted + len;
            at += *at == '"';
        }
    }
    return words;
}

/* -print-search-dirs would not do: it knows neither of musl-gcc's specs nor of mpicc's -L. */
static const char *ask_linker_words(Arena *arena, Strings words) {
    const char *answer = ask(arena, words, "-### /dev/null");
    Strings all = command_words(arena, answer ? answer : "");
    Strings wanted = {0};
    const char *previous = NULL;
    EACH (word, all) {
        const char *dir = text_equal(previous, "-L") ? *word : text_after(*word, "-L");
        const char *real = dir && *dir ? file_real_path(arena, dir) : NULL;
        if (real)
            strings_add_once(arena, &wanted, text_format(arena, "-L%s", real));
        else if (text_equal(previous, "-plugin"))
            PUSH(arena, &wanted, text_format(arena, "-plugin=%s", *word));
        else if (text_after(*word, "-l") || text_equal(*word, "--as-needed"))
            PUSH(arena, &wanted, *word);
        previous = *word;
    }
    return answer ? strings_join(arena, wanted, "\n") : NULL;
}

Strings compiler_linker_line(Arena *arena, Strings words) {
    return text_split(
        arena,
        remembered(arena, linker_topic(arena, "linker line", words), words, ask_linker_words),
        "\n");
}

static const char *first_line(Arena *arena, Strings words) {
    const char *answer = process_ask(arena, words);
    return answer ? text_split(arena, answer, "\n").at[0] : NULL;
}

static const char *remembered_line(Arena *arena, const char *topic, Strings words,
                                   const char *question) {
    Strings argv = {0};
    strings_append(arena, &argv, words);
    PUSH(arena, &argv, question);
    return remembered(arena, topic, argv, first_line);
}

const char *compiler_program(Arena *arena, Strings words, const char *name) {
    const char *path = remembered_line(arena, linker_topic(arena, "program", words), words,
                                       text_concat(arena, "-print-prog-name=", name));
    return strchr(path, '/') && file_exists(path) ? path : NULL;
}

const char *compiler_machine(Arena *arena, Strings words) {
    return remembered_line(arena, "machine", words, "-dumpmachine");
}

/* Banners differ: "GNU ld (GNU Binutils) 2.40", "GNU ld version 2.30-123.el8", "Debian LLD 14". */
static const char *ask_linker(Arena *arena, Strings words) {
    const char *answer = ask(arena, words, "-Wl,--version");
    Strings lines = text_split(arena, answer ? answer : "", "\n");
    EACH (line, lines) {
        if (text_after(*line, "GNU ld ") || text_after(*line, "GNU gold "))
            return "gnu";
        if (text_after(*line, "LLD ") || strstr(*line, " LLD "))
            return "lld";
    }
    return answer ? "other" : NULL;
}

Linker compiler_linker(Arena *arena, Strings words) {
    const char *name = remembered(arena, linker_topic(arena, "linker", words), words, ask_linker);
    return text_equal(name, "gnu")   ? LINKER_GNU
           : text_equal(name, "lld") ? LINKER_LLD
                                     : LINKER_UNKNOWN;
}

static const char *old_linker_key(Arena *arena, Strings words) {
    return compiler_cache_key(arena, linker_topic(arena, "old linker", words), words);
}

bool compiler_has_old_linker(Arena *arena, Strings words) {
    return cache_get(arena, CACHE_ANSWERS, old_linker_key(arena, words));
}

bool compiler_test_for_old_linker(Arena *arena, Strings words) {
    /* In this order, so that an interrupt does not pass for a refusal. */
    bool old = !ask(arena, words, "-Wl,--dependency-file=/dev/null,--version") &&
               ask(arena, words, "-Wl,--version");
    if (old)
        cache_put(arena, CACHE_ANSWERS, old_linker_key(arena, words), "yes");
    return old;
}

/* gcc-ar keeps the prefix and suffix of its compiler: x86_64-linux-gnu-gcc-ar-12. */
static const char *gcc_companion(Arena *arena, const char *compiler, const char *name) {
    static const char *const drivers[] = {"gcc", "g++", "gfortran"};
    const char *real = file_real_path(arena, compiler);
    for (size_t i = 0; real && i < COUNT(drivers); i++) {
        const char *driver = strstr(path_base(real), drivers[i]);
        if (driver)
            return text_format(arena, "%.*s%s%s", (int)(driver - real), real, name,
                               driver + strlen(drivers[i]));
    }
    return NULL;
}

/* clang's own answer is the one on PATH where it has several versions, so that comes second. */
static const char *llvm_companion(Arena *arena, Strings words, const char *name) {
    const char *real = file_real_path(arena, words.at[0]);
    const char *beside = real ? path_join(arena, path_dir(arena, real), name) : NULL;
    if (beside && strstr(path_base(real), "clang") && file_exists(beside))
        return beside;
    return compiler_program(arena, words, name);
}

const char *compiler_companion(Arena *arena, Strings words, const char *name) {
    const char *path = text_after(name, "gcc-") ? gcc_companion(arena, words.at[0], name)
                                                : llvm_companion(arena, words, name);
    return path && path[0] == '/' && file_exists(path) ? path : NULL;
}
