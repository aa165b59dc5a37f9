/* What the other files of a tree say about one file's findings. */
#ifndef ASNEEDED_CHECK_CONTEXT_H
#define ASNEEDED_CHECK_CONTEXT_H

#include "check/hosts.h"
#include "judge/judge.h"
#include "loader/closure.h"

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
