/* Finding the real compiler or linker. */
#ifndef ASNEEDED_SHIMS_TOOL_H
#define ASNEEDED_SHIMS_TOOL_H

#include "base/error.h"
#include "os/nesting.h"
#include "os/process.h"

/* Beside a shim, this directory holds a symlink of the same name to the real tool. */
#define TOOL_PINS ".real"

/* On failure `path` is NULL, and `name` is not NULL if the file exists but cannot be run. */
Tool tool_find(Arena *arena, const char *name, Error *error);

/*
 * The program that a shim called `name` stands for, failing as tool_find does. `first_dirs` are
 * searched before PATH.
 */
Tool tool_behind_shim(Arena *arena, const char *name, Strings first_dirs, Nesting nesting,
                      Error *error);

/* The real tool, if `shim` is one that `run` has made; or NULL. */
const char *tool_pinned(Arena *arena, const char *shim);

/* Where `name` leads with all shims taken away, or NULL. */
const char *tool_without_shims(Arena *arena, const char *name);

bool tool_is_runnable(const char *path);
bool tool_is_asneeded(Arena *arena, const char *path);

/* Whether a file of this name is likely to be a compiler. */
bool tool_has_compiler_name(const char *name);

/* Whether it is ccache, distcc or their like, which look for the compiler themselves. */
bool tool_is_cache(const char *path);

/* How many leading words are launchers such as ccache. The compiler is the next word. */
size_t tool_count_launchers(Strings words);

/* The directories that exec searches. */
Strings tool_search_path(Arena *arena);

#endif
