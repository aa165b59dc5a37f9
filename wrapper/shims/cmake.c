/*
 * CMake records its compilers by their full paths, and projects copy those into what they install.
 * So it is shown no shim. It gets asneeded as its launcher, and the net stays under it.
 */
#include "shims/cmake.h"

#include "base/path.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/directory.h"
#include "shims/mirror.h"
#include "shims/net.h"
#include "shims/tool.h"
#include "shims/toolchain.h"

bool cmake_is_name(const char *program) {
    return text_among(path_base(program), (const char *const[]){"cmake", "cmake3", "ccmake", NULL});
}

/* The compiler behind the path of a shim. The build machine's stays behind the one that spares it.
 */
static const char *unmasked(Arena *arena, const char *word) {
    const char *real = word[0] == '/' && !shims_is_sparing(word) ? tool_pinned(arena, word) : NULL;
    return real ? real : mirror_undo(arena, net_find(arena), word);
}

static void unmask_variable(Arena *arena, const char *name) {
    const char *value = environment_value(name);
    Strings words = value ? toolchain_split(arena, value) : (Strings){0};
    EACH (word, words) {
        const char *real = unmasked(arena, *word);
        if (real != *word) {
            *word = real;
            environment_set(arena, name, strings_join(arena, words, " "));
        }
    }
}

/* From the environment a launcher reaches try_compile, and the projects that this one starts. */
static void add_launcher(Arena *arena, const char *language, bool links, const char *program) {
    const char *name =
        text_format(arena, "CMAKE_%s_%s_LAUNCHER", language, links ? "LINKER" : "COMPILER");
    const char *theirs = environment_value(name);
    /* A cache such as ccache must see the repaired compile. */
    if (!theirs)
        environment_set(arena, name, program);
    else if (!strings_have(text_split(arena, theirs, ";"), program))
        environment_set(
            arena, name,
            text_format(arena, "%s;%s", links ? theirs : program, links ? program : theirs));
}

static bool configures(Strings words) {
    static const char *const other_modes[] = {
        "--build",
        "--install",
        "--open",
        "--workflow",
        "--find-package",
        "--system-information",
        "-E",
        "-P*",
        "-N",
        "--list-presets*",
        "--version*",
        "-version",
        "--help*",
        "-help",
        "-h",
        NULL,
    };
    EACH (word, words)
        if (text_matches_any(*word, other_modes))
            return false;
    return words.len > 1;
}

Strings cmake_prepare(Arena *arena, Strings words, Error *error) {
    static const char *const languages[] = {"C", "CXX", "Fortran", "CUDA"};
    const char *program = shims_program(arena, error);
    if (!program)
        return (Strings){0};
    environment_set(arena, "PATH", strings_join(arena, shims_plain_path(arena), ":"));
    for (const char *const *name = toolchain_variables; *name; name++)
        unmask_variable(arena, *name);
    for (size_t i = 0; i < COUNT(languages); i++) {
        add_launcher(arena, languages[i], false, program);
        add_launcher(arena, languages[i], true, program);
    }
    Strings plain = {0};
    EACH (word, words) {
        const char *equals = strchr(*word, '=');
        PUSH(arena, &plain,
             equals ? text_format(arena, "%.*s=%s", (int)(equals - *word), *word,
                                  unmasked(arena, equals + 1))
                    : *word);
    }
    const char *script = path_clean(
        arena, path_join(arena, path_dir(arena, program), "../share/asneeded/cmake/run.cmake"));
    if (configures(words) && file_exists(script))
        PUSH(arena, &plain, text_concat(arena, "-C", script));
    return plain;
}
