#include "shims/tool.h"

#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"

#include <unistd.h>

bool tool_is_cache(const char *path) {
    static const char *const names[] = {"buildcache", "ccache", "distcc", "icecc", "sccache", NULL};
    return text_among(path_base(path), names);
}

static bool is_launcher(const char *path) {
    static const char *const names[] = {"asneeded", "env", "nice", "time", NULL};
    return tool_is_cache(path) || text_among(path_base(path), names);
}

bool tool_has_compiler_name(const char *name) {
    static const char *const compilers[] = {
        "*cc",       "*cc-*", "*CC",  "*++*",    "*cxx",   "*clang*", "*flang*",
        "*fortran*", "*fort", "*f77", "*f9[05]", "c[89]9", "*icx",    "*icp[cx]",
        "*ifx",      "nvc",   "ftn",  "*cc.*",   NULL,
    };
    return text_matches_any(name, compilers);
}

/* A launcher that we do not know, such as a project's own script, is known by what follows it. */
static bool is_launched(const char *word) {
    return word[0] == '/' && (is_launcher(word) || tool_has_compiler_name(path_base(word))) &&
           !strchr(path_base(word), '.') && tool_is_runnable(word);
}

bool tool_is_runnable(const char *path) {
    return access(path, X_OK) == 0 && file_is_regular(path);
}

bool tool_is_asneeded(Arena *arena, const char *path) {
    const char *real = file_follow(arena, path);
    return real && (text_equal(path_base(real), "asneeded") ||
                    file_is_same(real, environment_invoked_path()));
}

size_t tool_count_launchers(Strings words) {
    size_t count = 0;
    while (count + 1 < words.len && words.at[count + 1][0] != '-' &&
           (is_launcher(words.at[count]) || is_launched(words.at[count + 1]) ||
            (count > 0 && strchr(words.at[count], '='))))
        count++;
    return count;
}

Strings tool_search_path(Arena *arena) {
    Strings dirs = environment_dirs(arena, "PATH");
    return dirs.len ? dirs : text_split(arena, "/bin:/usr/bin", ":");
}

Tool tool_find(Arena *arena, const char *name, Error *error) {
    Strings paths = {0};
    if (strchr(name, '/')) {
        PUSH(arena, &paths, name);
    } else if (*name) {
        Strings dirs = tool_search_path(arena);
        EACH (dir, dirs)
            PUSH(arena, &paths, path_join(arena, *dir, name));
    }
    EACH (path, paths)
        if (tool_is_runnable(*path))
            return (Tool){*path, name};
    EACH (path, paths) {
        if (*path == name ? file_exists(*path) : file_is_regular(*path)) {
            error_set(error, "cannot run %s: it is not an executable file", *path);
            return (Tool){NULL, name};
        }
    }
    error_set(error, "cannot find \"%s\"%s", name, strchr(name, '/') ? "" : " on PATH");
    return (Tool){0};
}

const char *tool_pinned(Arena *arena, const char *shim) {
    const char *pins = path_join(arena, path_dir(arena, shim), TOOL_PINS);
    const char *pinned = file_link_target(arena, path_join(arena, pins, path_base(shim)));
    return pinned && tool_is_runnable(pinned) ? pinned : NULL;
}

/* Only what comes after the shim: an earlier program of that name is probably our caller. */
static Strings dirs_after_shim(Arena *arena, const char *shim, Strings dirs) {
    const char *own = path_dir(arena, shim);
    for (size_t i = 0; i < dirs.len; i++)
        if (file_is_same(dirs.at[i], own))
            return strings_after(dirs, i + 1);
    return dirs;
}

/*
 * Appends the programs called `name`, at most `most` in all. A program that is there under two
 * directories, as with /bin and /usr/bin, counts once.
 */
static void add_candidates(Arena *arena, Strings *found, const char *name, Strings dirs,
                           size_t most) {
    for (size_t i = 0; i < dirs.len && found->len < most; i++) {
        const char *path = path_join(arena, dirs.at[i], name);
        bool usable = tool_is_runnable(path) && !tool_is_asneeded(arena, path);
        EACH (earlier, *found)
            usable = usable && !file_is_same(*earlier, path);
        if (usable)
            PUSH(arena, found, path);
    }
}

Tool tool_behind_shim(Arena *arena, const char *name, Strings first_dirs, Nesting nesting,
                      Error *error) {
    const char *shim = environment_invoked_path();
    const char *pinned = tool_pinned(arena, shim);
    Strings dirs = tool_search_path(arena);
    size_t most = nesting.depth ? SIZE_MAX : 1;
    Strings found = {0};
    if (pinned)
        PUSH(arena, &found, pinned);
    add_candidates(arena, &found, name, first_dirs, most);
    add_candidates(arena, &found, name, dirs_after_shim(arena, shim, dirs), most);
    if (!found.len)
        add_candidates(arena, &found, name, dirs, most);
    if (!found.len) {
        error_set(error, "cannot find a \"%s\" on PATH that is not asneeded itself", name);
        return (Tool){0};
    }
    /* A program that was started by a wrapper and came back here is a masquerade: go past it. */
    size_t chosen = 0;
    for (size_t i = 0; i + 1 < found.len; i++)
        if (nesting_tag(found.at[i]) == nesting.tool)
            chosen = i + 1;
    /* Given a bare argv[0], gcc would look itself up on PATH and find the shim. */
    return (Tool){found.at[chosen], found.at[chosen]};
}

const char *tool_without_shims(Arena *arena, const char *name) {
    const char *path = tool_find(arena, name, &(Error){.arena = arena}).path;
    const char *pinned = path ? tool_pinned(arena, path) : NULL;
    if (pinned)
        return pinned;
    if (!path || !tool_is_asneeded(arena, path))
        return path;
    Strings found = {0};
    add_candidates(arena, &found, path_base(name), tool_search_path(arena), 1);
    return found.len ? found.at[0] : NULL;
}
