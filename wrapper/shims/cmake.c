/*
 * CMake records its compilers by their full paths, and projects copy those paths into what they
 * install. So CMake must not see a shim. It gets asneeded as its launcher, and links are still
 * intercepted.
 */
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "rules/rules.h"
#include "shims/shims.h"
#include "shims/tool.h"

#include <errno.h>
#include <stdio.h>

bool cmake_is_name(const char *program) {
    return text_among(path_base(program), (const char *const[]){"cmake", "cmake3", "ccmake", NULL});
}

/*
 * The compiler behind the path of a shim. The build machine's compiler keeps the shim that exempts
 * it.
 */
static const char *unmasked(Arena *arena, const char *word) {
    const char *real =
        word[0] == '/' && !shims_bypass_interception(word) ? tool_pinned(arena, word) : NULL;
    return real ? real : mirror_undo(arena, intercept_find(arena), word);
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

static const char *scripts_beside(Arena *arena, const char *program) {
    return path_clean(arena, path_join(arena, path_dir(arena, program), "../share/asneeded/cmake"));
}

static const char *script_text(Arena *arena, const char *name) {
    return built_in_text(path_join(arena, "scripts/cmake", name));
}

/* Another cmake may be reading the file, so it appears whole. */
static bool add_script(Arena *arena, const char *dir, const char *name, Error *error) {
    const char *path = path_join(arena, dir, name);
    if (file_exists(path))
        return true;
    const char *temporary = file_make_directory(arena, dir) ? file_temporary(arena, dir) : NULL;
    return (temporary && file_write(temporary, script_text(arena, name), 0) &&
            rename(temporary, path) == 0) ||
           FAIL(error, "%s cannot be written: %s", path, strerror(errno));
}

/*
 * The path of asneeded in a tree that also has its CMake scripts, which find it as
 * ../../../bin/asneeded. For a copy of the program that stands alone, such a tree is made beside
 * the shims.
 */
static const char *program_with_scripts(Arena *arena, Error *error) {
    const char *program = shims_program(arena, error);
    if (!program ||
        (text_ends(program, "/bin/asneeded") && file_is_directory(scripts_beside(arena, program))))
        return program;
    Strings names = built_in_list(arena, "scripts/cmake"), texts = {0};
    EACH (name, names)
        PUSH(arena, &texts, script_text(arena, *name));
    const char *root = shims_default_root(arena, error);
    const char *tree =
        root ? shims_make(arena, root, (Shims){.more = strings_join(arena, texts, "")}, error)
             : NULL;
    const char *bin = tree ? path_join(arena, tree, "bin") : NULL;
    if (!bin || !shims_add_directory(arena, bin, error) ||
        !shims_add_link(arena, bin, "asneeded", program, error))
        return NULL;
    program = path_join(arena, bin, "asneeded");
    EACH (name, names)
        if (!add_script(arena, scripts_beside(arena, program), *name, error))
            return NULL;
    return program;
}

Strings cmake_prepare(Arena *arena, Strings words, Error *error) {
    static const char *const languages[] = {"C", "CXX", "Fortran", "CUDA"};
    const char *program = program_with_scripts(arena, error);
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
    if (configures(words))
        PUSH(arena, &plain, text_format(arena, "-C%s/run.cmake", scripts_beside(arena, program)));
    return plain;
}
