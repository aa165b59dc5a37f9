/*
 * Builds copy $CC into what they install. So a variable gets the compiler's bare name wherever
 * PATH leads to that same compiler, and the path of a shim only where it does not.
 */
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/shims.h"
#include "shims/tool.h"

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
    Strings path;     /* without shim directories */
    Strings on_path;  /* the compilers that get a shim there */
    const char *nvcc; /* which gets a mirror; or NULL */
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
    if (real && text_equal(name, "nvcc"))
        m->nvcc = real;
    else if (real)
        strings_add_once(m->arena, &m->on_path, real);
}

static void shim_usual_names(Masquerade *m, const char *target) {
    const char *prefix = target ? text_slice(m->arena, target, strcspn(target, "-") + 1) : "";
    EACH (dir, m->path) {
        Strings names = {0};
        file_list(m->arena, *dir, &names);
        EACH (name, names)
            if (cmake_is_name(*name) || tool_is_cache(*name) ||
                (is_compiler_name(m->arena, *name) && text_after(*name, prefix)))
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
static const char *shimmed_name(Masquerade *m, const char *real, bool bypass_interception) {
    Arena *arena = m->arena;
    const char *name = path_base(real);
    const char *by_name = real_tool(arena, name);
    if (!bypass_interception && by_name &&
        file_is_same(path_dir(arena, by_name), path_dir(arena, real))) {
        shim_on_path(m, name);
        return name;
    }
    const char *dir = shims_make(arena, m->root,
                                 (Shims){{&real, 1, 1},
                                         neighbours_of(arena, real),
                                         .bypass_interception = bypass_interception},
                                 m->error);
    if (dir && !shims_is_plain_path(dir) && shims_is_plain_path(real))
        error_set(m->error,
                  "a shell would misread the path of the shim for %s, in %s; name another place "
                  "with --dir",
                  real, dir);
    return dir ? path_join(arena, dir, name) : NULL;
}

/* Points the variable's compiler at a shim, and also a cache that comes before it. */
static void redirect(Masquerade *m, const char *variable, bool bypass_interception) {
    const char *value = environment_value(variable);
    Strings words = value ? toolchain_split(m->arena, value) : (Strings){0};
    size_t compiler = tool_count_launchers(words);
    bool changed = false;
    for (size_t i = 0; i <= compiler && i < words.len; i++) {
        const char *real =
            i == compiler || tool_is_cache(words.at[i]) ? real_tool(m->arena, words.at[i]) : NULL;
        const char *name =
            real ? shimmed_name(m, real, bypass_interception && i == compiler) : NULL;
        if (name && !text_equal(name, words.at[i])) {
            words.at[i] = name;
            changed = true;
        }
    }
    if (changed)
        PUSH(m->arena, m->variables, (Variable){variable, strings_join(m->arena, words, " ")});
}

static bool make_shims(Masquerade *m, const char *target) {
    Arena *arena = m->arena;
    strings_sort(m->on_path);
    const char *more = text_format(arena, "%s\n%s", target ? target : "", m->nvcc ? m->nvcc : "");
    const char *dir = shims_make(arena, m->root, (Shims){m->on_path, .more = more}, m->error);
    const char *compiler_path = dir ? intercept_install(arena, dir, target, m->error) : NULL;
    if (!compiler_path)
        return false;
    if (strchr(dir, ':'))
        return FAIL(m->error, "%s cannot go on PATH, because it holds a colon", dir);
    const char *mirror = m->nvcc ? mirror_make(arena, dir, m->nvcc, m->error) : NULL;
    Strings path = strings_of(arena, dir);
    if (mirror)
        PUSH(arena, &path, mirror);
    strings_append(arena, &path, m->path);
    PUSH(arena, m->variables, (Variable){"PATH", strings_join(arena, path, ":")});
    PUSH(arena, m->variables, (Variable){"COMPILER_PATH", compiler_path});
    return !m->error->message;
}

bool masquerade(Arena *arena, const char *root, Strings command, Variables *variables,
                Error *error) {
    Masquerade m = {arena, root ? root : shims_default_root(arena, error), error,
                    shims_plain_path(arena), .variables = variables};
    if (!m.root)
        return false;
    const char *target = cross_target(arena, command);
    shim_usual_names(&m, target);
    for (const char *const *name = toolchain_variables; *name; name++)
        redirect(&m, *name, false);
    for (size_t i = 0; i < COUNT(build_variables); i++)
        redirect(&m, build_variables[i][0],
                 !text_equal(environment_value(build_variables[i][0]),
                             environment_value(build_variables[i][1])));
    return make_shims(&m, target);
}
