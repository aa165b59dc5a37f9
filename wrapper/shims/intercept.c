/*
 * gcc and clang look for their programs in COMPILER_PATH first. A plain "ld" there would do for
 * both, but "gcc -print-prog-name=ld" would name it, and libtool writes that answer into what it
 * installs.
 *
 * So for gcc we stand in for programs that nobody asks about. One is collect2, which runs in every
 * link. A gcc that has been moved, as conda's, prefers its own collect2 and its own ld; but that
 * collect2 first looks everywhere for a real-ld, unless it was configured --with-ld.
 *
 * clang has no such programs, but it takes an entry that is no directory for the start of a name,
 * which gcc does not:
 *
 *   COMPILER_PATH=DIR/.link-net:DIR/.link-net/clang-      clang runs clang-ld
 *
 * Every wrapper removes these entries before it runs a tool. A link is thus handled once, and a
 * compiler behind a shim never sees them.
 */
#include "base/text.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/shims.h"
#include "shims/tool.h"

#define INTERCEPT_DIR "/.link-net"
#define FOR_CLANG "clang-"

static const char variable[] = "COMPILER_PATH";

/* Removes the interception's entries from `entries`. gcc passes them on with suffixes appended. */
static const char *sift(Arena *arena, Strings *entries) {
    const char *value = environment_value(variable);
    Strings all = value ? text_split(arena, value, ":") : (Strings){0};
    const char *dir = NULL;
    EACH (entry, all) {
        const char *links = strstr(*entry, INTERCEPT_DIR);
        if (links)
            dir = text_slice(arena, *entry, (size_t)(links - *entry));
        else
            PUSH(arena, entries, *entry);
    }
    return dir;
}

/* -fuse-ld=NAME runs ld.NAME, and NAME may have a version. */
static Strings linker_names(Arena *arena) {
    Strings linkers = text_split(arena, "ld ld.bfd ld.gold ld.lld ld.mold", " ");
    Strings path = shims_plain_path(arena);
    EACH (dir, path) {
        Strings names = {0};
        file_list(arena, *dir, &names);
        EACH (name, names)
            if (text_after(*name, "ld.") && !text_equal(*name, "ld.so"))
                strings_add_once(arena, &linkers, *name);
    }
    return linkers;
}

const char *intercept_directory(Arena *arena, const char *dir) {
    return text_concat(arena, dir, INTERCEPT_DIR);
}

const char *intercept_install(Arena *arena, const char *dir, const char *target, Error *error) {
    const char *program = shims_program(arena, error);
    const char *links = intercept_directory(arena, dir);
    bool made = program && shims_add_directory(arena, links, error) &&
                shims_add_link(arena, links, "collect2", program, error) &&
                shims_add_link(arena, links, "real-ld", program, error) &&
                (!target || shims_add_link(arena, links, "target", target, error));
    Strings linkers = linker_names(arena);
    /* clang tells from the file's name that lld needs no plugin. */
    EACH (name, linkers)
        made = made && shims_add_link(
                           arena, links,
                           text_concat(arena, text_equal(*name, "ld.lld") ? "" : FOR_CLANG, *name),
                           program, error);
    Strings entries = strings_of(arena, links);
    PUSH(arena, &entries, path_join(arena, links, FOR_CLANG));
    sift(arena, &entries);
    return made ? strings_join(arena, entries, ":") : NULL;
}

const char *intercept_find(Arena *arena) {
    return sift(arena, &(Strings){0});
}

const char *intercept_remove(Arena *arena) {
    Strings rest = {0};
    const char *dir = sift(arena, &rest);
    if (dir)
        environment_set(arena, variable, rest.len ? strings_join(arena, rest, ":") : NULL);
    return dir;
}

const char *intercept_target(Arena *arena, const char *dir) {
    return dir ? file_link_target(arena, text_concat(arena, dir, INTERCEPT_DIR "/target")) : NULL;
}

bool intercept_is_active(void) {
    return strstr(environment_invoked_path(), INTERCEPT_DIR "/");
}

static const char *own_name(void) {
    const char *name = path_base(environment_invoked_path());
    return text_after(name, FOR_CLANG) ? text_after(name, FOR_CLANG) : name;
}

static bool is_for_gcc(const char *name) {
    return text_equal(name, "collect2") || text_equal(name, "real-ld");
}

Strings intercept_driver(Arena *arena) {
    static const char *const like_clang[] = {"*clang*", "*flang*", "llvm", NULL};
    const char *file = NULL;
    Strings words = process_ancestor(arena, text_equal(own_name(), "real-ld") ? 2 : 1, &file);
    /*
     * libtool runs the linker that clang has named to it. Such a caller is no compiler, and must
     * not be queried.
     */
    if (!words.len || !(is_for_gcc(own_name()) || text_matches_any(path_base(file), like_clang)))
        return (Strings){0};
    /* The name that clang was called by may hold its target. */
    const char *named = tool_without_shims(arena, words.at[0]);
    words.at[0] = named && file_is_same(named, file) ? named : file;
    return words;
}

/* gcc has put all its own directories in the variable. */
static const char *in_gccs_dirs(Arena *arena, const char *name) {
    Strings dirs = environment_dirs(arena, variable);
    EACH (dir, dirs)
        if (tool_is_runnable(path_join(arena, *dir, name)))
            return path_join(arena, *dir, name);
    return NULL;
}

/* The rest of collect2's search. */
static const char *collect2s_linker(Arena *arena, Strings toolchain) {
    static const char flag[] = "'-fuse-ld=";
    const char *name = "ld";
    for (const char *at = environment_value("COLLECT_GCC_OPTIONS");
         at && (at = strstr(at, flag));) {
        at += strlen(flag);
        name = text_format(arena, "ld.%.*s", (int)strcspn(at, "'"), at);
    }
    const char *const names[] = {"real-ld", "collect-ld", name};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *path = in_gccs_dirs(arena, names[i]);
        if (path)
            return path;
    }
    const char *machine = toolchain.len ? compiler_machine(arena, toolchain) : "";
    const char *prefixed = text_format(arena, "%s-%s", machine, name);
    /* Only a cross compiler's has the prefix. One for musl may be for this architecture. */
    bool cross = *machine && (!cross_is_this_machine(arena, machine) ||
                              text_after(path_base(toolchain.at[0]), machine));
    return cross && tool_without_shims(arena, prefixed) ? prefixed : name;
}

static const char *clangs_linker(Arena *arena, Strings toolchain, const char *target) {
    const char *name = own_name();
    const char *path = toolchain.len ? compiler_program(arena, toolchain, name) : NULL;
    if (!path && target)
        path = tool_without_shims(arena, text_format(arena, "%s-%s", target, name));
    return path ? path : name;
}

Tool intercept_linker(Arena *arena, Strings toolchain, const char *target, Error *error) {
    const char *name = own_name();
    const char *real = text_equal(name, "collect2")  ? in_gccs_dirs(arena, name)
                       : text_equal(name, "real-ld") ? collect2s_linker(arena, toolchain)
                                                     : clangs_linker(arena, toolchain, target);
    /* A gcc that has no collect2 runs the linker itself. */
    return tool_find(arena, real ? real : collect2s_linker(arena, toolchain), error);
}
