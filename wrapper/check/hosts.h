/* Plugins and private libraries, which are judged in the process that loads them. */
#ifndef ASNEEDED_CHECK_HOSTS_H
#define ASNEEDED_CHECK_HOSTS_H

#include "judge/judge.h"
#include "loader/closure.h"
#include "rules/rules.h"

/* hosts.c: Finds the process that a plugin or a private library is loaded into. */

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

/* private.c: An ordinary library is there for anyone to link, so it has to stand alone. A private
 * one, such as /usr/lib/systemd/libsystemd-core.so, may rely on the files that load it. */

/* Whether it has a SONAME, and a name that -l could find. */
bool private_is_named_for_linking(const Found *file);

/* Whether the first file of the closure is a private library or a plugin. */
bool private_is_library(Arena *arena, const Closure *closure);

/* host_search.c: Finds a plugin's host by the symbols that the plugin lacks: Perl's POSIX.so lacks
 * Perl_croak, and /usr/bin/perl defines it. First each plugin is added, then every file is offered,
 * and then each plugin is loaded. No file is kept between the steps, so they may use different
 * loaders. */

/* Ready once `arena` is set. */
typedef struct {
    Arena *arena;
    VEC(struct UndefinedSymbol *) lacked;
    Map by_name;
    Strings files; /* those that define any of them */
} HostSearch;

/*
 * Whether the file lacks symbols and may be a plugin. lib/libfoo.so.1 may not: it is there to be
 * linked with, so it is underlinked, whoever defines them. `alone` is its closure, with symbols.
 */
bool host_search_applies(Arena *arena, const Closure *alone);

void host_search_add(HostSearch *search, Arena *scratch, const Closure *alone);
void host_search_offer(HostSearch *search, const char *path, const Binary *binary);

/* The plugin inside `host`, if it is one in which nothing is lacking; otherwise NULL. */
const Closure *host_search_try(const HostSearch *search, Arena *arena, const Closure *alone,
                               const char *host);

/* The same for the likeliest of the files that were offered. */
const Closure *host_search_load(const HostSearch *search, Arena *arena, const Closure *alone);

/* context.c: What the other files of a tree say about one file's findings. */

/* users.c: Which of the checked files load a library, directly or not. It outlasts any one loader.
 */

/* Ready once `arena` is set. */
typedef struct {
    Arena *arena;
    VEC(struct Spelling *) spellings;
    Map by_spelling, by_real_path;
} Users;

/*
 * `file`, which must last, is the closure's subject. A library from the system's directories is
 * noted only if symbols are read.
 */
void users_note(Users *users, const char *file, const Closure *closure);

/* For use once all have been noted. */
Strings users_of(Users *users, Store *store, const char *library);

/* Ready once the `arena` of each, and the index's `walk`, are set. */
typedef struct {
    FileIndex files;
    Users users;
} Context;

/* Whether another process, or the rest of the tree, may change any of these findings. */
bool context_matters(Arena *arena, const Closure *alone, Findings findings);

/*
 * Of the processes of the checked files, the one in which a private library has the fewest
 * findings. It is `alone` for any other file, or if no file loads the library. A program in which
 * the library has more findings is reported for them itself.
 */
const Closure *context_best_process(Context *context, Arena *arena, const Closure *alone,
                                    const RuleSet *set);

/*
 * For a plugin whose host is a library: the process of a checked Python module that brings the
 * host, if the plugin lacks the host's symbols there; otherwise `hosted`.
 */
const Closure *context_real_scope(Context *context, Arena *arena, const Closure *alone,
                                  const Closure *hosted);

/* What the plugin lacks only in that process is a warning, if a program loads its host too. */
void context_allow_programs(Context *context, Arena *arena, const Closure *hosted,
                            Findings findings);

/* For a private library that no program loads: what is `missing`, but in the tree, is a warning. */
void context_allow_dlopen(Context *context, Arena *arena, const Closure *closure,
                          Findings findings);

/* For `undefined` symbols that a user of the library defines, with which it cannot be linked. */
void context_advise_callbacks(Context *context, Arena *arena, const Closure *alone,
                              Findings findings);

#endif
