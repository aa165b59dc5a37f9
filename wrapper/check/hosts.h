/* The host that a `host` rule names, or that a Python module has by its place. */
#ifndef ASNEEDED_CHECK_HOSTS_H
#define ASNEEDED_CHECK_HOSTS_H

#include "loader/closure.h"
#include "rules/rules.h"

/* The files that are being checked, by each name that they go by. Ready with the first two set. */
typedef struct {
    Arena *arena;
    const Walk *walk;
    Map paths, by_file_name;
} FileIndex;

/* The files and symlinks that have just this name. */
Strings file_index_named(FileIndex *files, const char *name);

/* In each of these, `alone` is the plugin's own closure. The result is NULL if it has no host. */
const char *host_by_rule(Arena *arena, FileIndex *files, const Closure *alone, const Rule *rule);

/* A path, or a name that is sought near the plugin, as a library, and then on the PATH. */
const char *host_by_name(Arena *arena, const Closure *alone, const char *name);

/* PREFIX/bin/python3.12, for a file below PREFIX/lib/python3.12. */
const char *host_python(Arena *arena, const Closure *alone);

/* Whether the name is that of a module, as _ssl.cpython-312-x86_64-linux-gnu.so is. */
bool host_is_python_by_name(const char *path);

/* The process that `user` is part of: its own, or Python's for a module. NULL if it has none. */
Closure *host_start(Arena *arena, const Closure *alone, const char *user);

/*
 * Python opens a module RTLD_LOCAL, so a plugin of one of the module's libraries does not see that
 * library. This is the plugin in that process; NULL if `module` does not bring `host`.
 */
Closure *host_load_in_module(Arena *arena, const Closure *alone, const Binary *host,
                             const char *module);

/* The host's process once it has loaded `others` and then the plugin. NULL if it cannot. */
Closure *host_load(Arena *arena, const Closure *alone, const char *host, Strings others);

/*
 * The file inside the host that a `host` rule or its own name gives, or else `alone`. NULL if the
 * rule's host cannot be loaded. The result lies in the error's arena.
 */
const Closure *host_load_known(FileIndex *files, const Closure *alone, const RuleSet *set,
                               Error *error);

/* The path that selects a file's rules: a section [/usr/bin/app] also means DESTDIR/usr/bin/app. */
const char *hosts_path_for_rules(Arena *arena, Store *store, const char *directory,
                                 const char *path);

#endif
