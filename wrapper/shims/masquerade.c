/*
 * Builds copy $CC into what they install. So a variable gets the compiler's bare name wherever
 * PATH leads to that same compiler, and the path of a shim only where it does not.
 */
#include "shims/masquerade.h"

#include "base/path.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/directory.h"
#include "shims/tool.h"
#include "shims/toolchain.h"

#include <sys/utsname.h>

static const char *const target_variables[] = {"CC",  "CXX", "FC",  "F77",      "F90",
                                               "F95", "GCC", "GXX", "GFORTRAN", "CUDACXX"};

/* Each with the variable that it equals in a native build. */
static const char *const build_variables[][2] = {
    {"CC_FOR_BUILD", "CC"}, {"CXX_FOR_BUILD", "CXX"}, {"FC_FOR_BUILD", "FC"}, {"BUILD_CC", "CC"},
    {"BUILD_CXX", "CXX"},   {"HOSTCC", "CC"},         {"HOSTCXX", "CXX"},
};

static const char *const compiler_names[] = {
    "cc",    "c++", "gcc",  "g++", "clang", "clang++", "gfortran", "f77",       "f95",
    "flang", "icx", "icpx", "ifx", "nvcc",  "nvc",     "nvc++",    "nvfortran", NULL,
};

static const char *const neighbour_names[] = {
    "ar",      "ranlib",  "nm",      "strip",     "ld",   "ld.*", "as",  "objcopy",
    "objdump", "readelf", "dlltool", "addr2line", "deps", "gcov", "cov", NULL,
};

typedef struct {
    Arena *arena;
    const char *root;
    Error *error;
    Strings path;    /* without shim directories */
    Strings on_path; /* the compilers that get a shim there */
    Variables *variables;
} Masquerade;

/* "gcc" for aarch64-linux-gnu-gcc-12. */
static const char *core_name(Arena *arena, const char *name) {
    const char *dash = strrchr(name, '-');
    if (dash && text_is_digit(dash[1]))
        name = text_slice(arena, name, (size_t)(dash - name));
    dash = strrchr(name, '-');
    return dash ? dash + 1 : name;
}

static bool is_compiler_name(Arena *arena, const char *name) {
    const char *core = core_name(arena, name);
    return text_after(name, "flang-new") || (text_among(core, compiler_names) &&
                                             (text_after(name, core) || strstr(name, "-linux-")));
}

static const char *real_tool(Arena *arena, const char *name) {
    const char *path = tool_without_shims(arena, name);
    return path ? file_absolute(arena, path) : NULL;
}

static void shim_on_path(Masquerade *m, const char *name) {
    const char *real = real_tool(m->arena, name);
    if (real)
        strings_add_once(m->arena, &m->on_path, real);
}

/* "aarch64-" if CC or --host says that the build is for such a machine, and this is not one. */
static const char *foreign_prefix(Arena *arena, Strings command) {
    const char *value = environment_value("CC");
    Strings words = value ? toolchain_split(arena, value) : (Strings){0};
    const char *name = words.len ? path_base(words.at[tool_count_launchers(words)]) : "";
    EACH (word, command)
        if (text_after(*word, "--host="))
            name = text_after(*word, "--host=");
    struct utsname machine;
    if (!strstr(name, "-linux") || uname(&machine) != 0)
        return NULL;
    const char *prefix = text_slice(arena, name, strcspn(name, "-") + 1);
    bool power = text_after(prefix, "powerpc64") && text_after(machine.machine, "ppc64");
    return power || text_equal(prefix, text_format(arena, "%s-", machine.machine)) ? NULL : prefix;
}

static void shim_usual_names(Masquerade *m, const char *prefix) {
    EACH (dir, m->path) {
        Strings names = {0};
        file_list(m->arena, *dir, &names);
        EACH (name, names)
            if (is_compiler_name(m->arena, *name) && (!prefix || text_after(*name, prefix)))
                shim_on_path(m, *name);
    }
}

/* CMake looks for the archiver and its like beside the compiler, and beside its real file. */
static Strings neighbours_of(Arena *arena, const char *compiler) {
    const char *real = file_real_path(arena, compiler);
    const char *dirs[] = {path_dir(arena, compiler), path_dir(arena, real ? real : compiler)};
    Strings names = {0};
    Strings paths = {0};
    for (size_t i = 0; i < COUNT(dirs); i++) {
        Strings listed = {0};
        file_list(arena, dirs[i], &listed);
        EACH (name, listed) {
            if (text_matches_any(core_name(arena, *name), neighbour_names) &&
                !strings_have(names, *name)) {
                PUSH(arena, &names, *name);
                PUSH(arena, &paths, path_join(arena, dirs[i], *name));
            }
        }
    }
    return paths;
}

/* What to call the compiler `real` so that the call reaches a shim. NULL on failure. */
static const char *shimmed_name(Masquerade *m, const char *real) {
    Arena *arena = m->arena;
    const char *name = path_base(real);
    const char *by_name = real_tool(arena, name);
    if (by_name && file_is_same(path_dir(arena, by_name), path_dir(arena, real))) {
        shim_on_path(m, name);
        return name;
    }
    const char *dir =
        shims_make(arena, m->root, (Strings){&real, 1, 1}, neighbours_of(arena, real), m->error);
    return dir ? path_join(arena, dir, name) : NULL;
}

/* Points the variable's compiler at a shim, or past all shims. */
static void redirect(Masquerade *m, const char *variable, bool to_shim) {
    const char *value = environment_value(variable);
    Strings words = value ? toolchain_split(m->arena, value) : (Strings){0};
    const char **compiler = words.len ? &words.at[tool_count_launchers(words)] : NULL;
    const char *real = compiler ? real_tool(m->arena, *compiler) : NULL;
    const char *name = real && to_shim ? shimmed_name(m, real) : real;
    if (name && !text_equal(name, *compiler)) {
        *compiler = name;
        PUSH(m->arena, m->variables, (Variable){variable, strings_join(m->arena, words, " ")});
    }
}

bool masquerade(Arena *arena, const char *root, Strings command, Variables *variables,
                Error *error) {
    Masquerade m = {arena, root, error, .variables = variables};
    Strings path = tool_search_path(arena);
    EACH (dir, path)
        if (!shims_is_directory(arena, *dir))
            PUSH(arena, &m.path, *dir);
    shim_usual_names(&m, foreign_prefix(arena, command));
    for (size_t i = 0; i < COUNT(target_variables); i++)
        redirect(&m, target_variables[i], true);
    for (size_t i = 0; i < COUNT(build_variables); i++)
        redirect(&m, build_variables[i][0],
                 text_equal(environment_value(build_variables[i][0]),
                            environment_value(build_variables[i][1])));
    strings_sort(m.on_path);
    const char *dir = shims_make(arena, root, m.on_path, (Strings){0}, error);
    if (dir && strchr(dir, ':'))
        return FAIL(error, "%s cannot go on PATH, because it holds a colon", dir);
    if (dir)
        PUSH(
            arena, variables,
            (Variable){"PATH", text_format(arena, "%s:%s", dir, strings_join(arena, m.path, ":"))});
    return !error->message;
}
