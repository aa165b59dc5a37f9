/* How `asneeded run` and `asneeded env` put the wrapper into a build. */
#ifndef ASNEEDED_SHIMS_SHIMS_H
#define ASNEEDED_SHIMS_SHIMS_H

#include "base/text.h"
#include "os/environment.h"
#include "os/process.h"

#include <time.h>

/* directory.c: Directories of same-name shims. */

/* Builds put a compiler's path into shell lines with no quotes. Whether this one survives that. */
bool shims_is_plain_path(const char *path);

/* Where such directories go unless the user says otherwise. */
const char *shims_default_root(Arena *arena, Error *error);

typedef struct {
    Strings tools;      /* absolute paths, each of which gets a shim */
    Strings neighbours; /* the same, for plain symlinks */
    const char *more;   /* text that stands for whatever else the caller will put there, or NULL */
    bool bypass_interception; /* the shims only exempt their tools from interception */
} Shims;

/*
 * Makes their directory under `root`. Its name follows from its contents, so it never changes once
 * a build has recorded it, and any number of processes may make it at once.
 */
const char *shims_make(Arena *arena, const char *root, Shims shims, Error *error);

/* These two make something inside such a directory, unless it is there already. */
bool shims_add_directory(Arena *arena, const char *path, Error *error);
bool shims_add_link(Arena *arena, const char *dir, const char *name, const char *target,
                    Error *error);

/* The absolute path of asneeded, as a shim holds it. */
const char *shims_program(Arena *arena, Error *error);

bool shims_is_directory(Arena *arena, const char *dir);
bool shims_bypass_interception(const char *shim);

/* The directories of PATH, without those of shims. */
Strings shims_plain_path(Arena *arena);

/* mirror.c: A shim for nvcc, in a mirror of its toolkit. */

/* Makes it in the directory of shims `dir`, and gives the directory that goes on PATH. */
const char *mirror_make(Arena *arena, const char *dir, const char *nvcc, Error *error);

/* The word with each path into the mirror of `dir` turned into the path of the real thing. */
const char *mirror_undo(Arena *arena, const char *dir, const char *word);

/*
 * intercept.c: Intercepts the links of compilers that a build calls by their paths, and that
 * therefore pass no shim.
 */

/*
 * Sets up interception in the directory of shims `dir`, and returns the value for COMPILER_PATH.
 * `target` is the triple of a cross build, or NULL.
 */
const char *intercept_install(Arena *arena, const char *dir, const char *target, Error *error);

/* The subdirectory of `dir` that COMPILER_PATH names. */
const char *intercept_directory(Arena *arena, const char *dir);

/* The directory of shims that this process's COMPILER_PATH leads to, or NULL. */
const char *intercept_find(Arena *arena);

/* The same, and turns interception off for this process and its children. */
const char *intercept_remove(Arena *arena);

/* The triple that intercept_install was given. `dir` may be NULL. */
const char *intercept_target(Arena *arena, const char *dir);

/* Whether a compiler has started this process in place of its linker. */
bool intercept_is_active(void);

/* If so, this is the compiler's path and arguments. It is empty if the caller is something else. */
Strings intercept_driver(Arena *arena);

/*
 * The linker that the caller would have run. It fails as tool_find does. `toolchain` is the driver
 * with the flags that choose its linker, or empty. Call intercept_remove first.
 */
Tool intercept_linker(Arena *arena, Strings toolchain, const char *target, Error *error);

/*
 * masquerade.c: The environment in which a build reaches asneeded under its compilers' own names.
 */

/*
 * Makes the shims under `root`, or in the usual place if that is NULL, and gives the variables to
 * set. `command` is what will be run, if that is known. Applied to its own result, it gives the
 * same environment.
 */
bool masquerade(Arena *arena, const char *root, Strings command, Variables *variables,
                Error *error);

/* cmake.c: What stands in for cmake under `asneeded run`. */

bool cmake_is_name(const char *program);

/* Changes the environment, and gives the words to run in place of `words`. Empty on failure. */
Strings cmake_prepare(Arena *arena, Strings words, Error *error);

/* watch.c: Detects that a build under `run` has bypassed the wrapper. */

typedef struct {
    Arena *arena;
    const char *shims;  /* their directory */
    Strings links;      /* the symlinks that were in it at the start */
    Strings stamps;     /* one for each of those */
    const char *marker; /* a directory that the first link removes, or NULL */
    struct timespec start;
} Watch;

/* Sets a variable that the build has to inherit. */
Watch watch_start(Arena *arena, const char *shims);

/* Called by a wrapper: tells the `run` above it that a link has been seen. */
void watch_note_link(void);

/* Whether a shim has been removed since the start, even if it has been made again. */
bool watch_lost_shims(const Watch *watch);

/* Removes the marker. Returns whether any link was seen, or true if that cannot be known. */
bool watch_end(const Watch *watch);

/*
 * A program or shared library that has been written since the start, in the working directory or
 * in one that the command names; or NULL. `complete` is cleared if there is too much to look at.
 */
const char *watch_new_output(const Watch *watch, Strings command, bool *complete);

#endif
