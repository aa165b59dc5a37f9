#include "base/text.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/shims.h"
#include "shims/tool.h"

typedef struct {
    const char *name, *variable, *usual;
} Generic;

static const Generic generics[] = {
    {"cc", "ASNEEDED_CC", "cc"},
    {"c++", "ASNEEDED_CXX", "c++"},
    {"fc", "ASNEEDED_FC", "gfortran"},
    {"ld", "ASNEEDED_LD", "ld"},
};

const char *const toolchain_variables[] = {"CC",  "CXX", "FC",       "F77",     "F90", "F95",
                                           "GCC", "GXX", "GFORTRAN", "CUDACXX", NULL};

Strings toolchain_split(Arena *arena, const char *value) {
    Strings parts = text_split(arena, value,
                               !strpbrk(value, " \t\n") || tool_is_runnable(value) ? "" : " \t\n");
    Strings words = {0};
    EACH (part, parts)
        if (**part)
            PUSH(arena, &words, *part);
    return words;
}

bool toolchain_is_linker(const char *program) {
    static const char *const names[] = {"ld", "ld.*", "*-ld", "*-ld.*", "mold", NULL};
    return text_matches_any(path_base(program), names);
}

bool toolchain_drives_linker(Strings words) {
    return toolchain_is_linker(words.at[tool_count_launchers(words)]);
}

/*
 * In "zig cc" and "python3 -m ziglang cc", the last word chooses the compiler. No compiler has an
 * input of such a name ahead of all others, unless there is a file of that name.
 */
static size_t subcommand_length(Strings words) {
    static const char *const names[] = {"cc", "c++", "gcc", "g++", "clang", "clang++", NULL};
    size_t length = words.len > 3 && text_equal(words.at[1], "-m") ? 3 : 1;
    bool chooses = length < words.len && text_among(words.at[length], names) &&
                   (length > 1 || text_after(path_base(words.at[0]), "zig") ||
                    !file_is_regular(words.at[length]));
    return chooses ? length : 0;
}

Invocation toolchain_invocation(Arena *arena, Tool tool, Strings words, bool is_linker) {
    size_t launchers = tool_count_launchers(words);
    const char *name = words.at[launchers];
    const char *path =
        launchers ? tool_find(arena, name, &(Error){.arena = arena}).path : tool.path;
    return (Invocation){tool,
                        words,
                        is_linker,
                        path ? path : name,
                        path ? file_follow(arena, path) : NULL,
                        .launchers = launchers,
                        .subcommand = subcommand_length(strings_after(words, launchers))};
}

static const char *shimmed_compiler(Arena *arena, const Invocation *invocation) {
    bool shimmed = invocation->launchers && !shims_bypass_interception(invocation->compiler);
    return shimmed ? tool_pinned(arena, invocation->compiler) : NULL;
}

void toolchain_unmask_for_cache(Arena *arena, Invocation *invocation) {
    bool has_cache = false;
    for (size_t i = 0; i < invocation->launchers; i++)
        has_cache = has_cache || tool_is_cache(invocation->words.at[i]);
    const char *real = has_cache ? shimmed_compiler(arena, invocation) : NULL;
    const char *file = real ? file_follow(arena, real) : invocation->file;
    /* A symlink to ccache with a compiler's name looks that name up on PATH. */
    if (!real && !(file && tool_is_cache(file)))
        return;
    environment_set(arena, "PATH", strings_join(arena, shims_plain_path(arena), ":"));
    if (!real)
        return;
    const char **word = &invocation->words.at[invocation->launchers];
    const char *found = tool_find(arena, *word, &(Error){.arena = arena}).path;
    if (!found || !file_is_same(found, real))
        *word = real;
    invocation->compiler = real;
    invocation->file = file;
}

bool toolchain_is_other_work(Arena *arena, const Invocation *invocation) {
    const char *name = invocation->words.at[0];
    return tool_is_cache(name) ? !shimmed_compiler(arena, invocation)
                               : text_equal(name, "zig") && !invocation->subcommand;
}

bool toolchain_is_companion(const char *name) {
    static const char *const names[] = {"gcc-ar", "gcc-ranlib", "llvm-ar", "llvm-ranlib", NULL};
    return text_among(name, names);
}

static Strings generic_command(Arena *arena, const Generic *generic) {
    const char *value = environment_value(generic->variable);
    Strings words = value ? toolchain_split(arena, value) : (Strings){0};
    if (words.len)
        return words;
    const char *host = environment_value("CONDA_TOOLCHAIN_HOST");
    const char *conda = host ? text_format(arena, "%s-%s", host, generic->usual) : NULL;
    bool installed = conda && tool_find(arena, conda, &(Error){.arena = arena}).path;
    return strings_of(arena, installed ? conda : generic->usual);
}

/* LTO objects need the archiver of their own compiler's version. */
static const char *companion(Arena *arena, const char *name) {
    for (int by_default = 0; by_default < 2; by_default++) {
        for (size_t i = 0; !toolchain_is_linker(generics[i].name); i++) {
            if ((environment_value(generics[i].variable) == NULL) != by_default)
                continue;
            Strings words = generic_command(arena, &generics[i]);
            const char *compiler = tool_without_shims(arena, words.at[tool_count_launchers(words)]);
            const char *path =
                compiler ? compiler_companion(arena, strings_of(arena, compiler), name) : NULL;
            if (path)
                return path;
        }
    }
    return name;
}

Strings toolchain_command(Arena *arena, const char *name) {
    for (size_t i = 0; i < COUNT(generics); i++)
        if (text_equal(name, generics[i].name))
            return generic_command(arena, &generics[i]);
    return strings_of(arena, toolchain_is_companion(name) ? companion(arena, name) : name);
}
