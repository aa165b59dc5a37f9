/* Finds the real compiler or linker. */
#ifndef ASNEEDED_SHIMS_TOOL_H
#define ASNEEDED_SHIMS_TOOL_H

#include "base/text.h"
#include "os/environment.h"
#include "os/process.h"
#include "wrap/call.h"

/* tool.c: Finding the real compiler or linker. */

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

/* toolchain.c: Which real tool each of asneeded's names stands for. */

/* The variables that name a build's compilers. The list ends with NULL. */
extern const char *const toolchain_variables[];

/* The command for "asneeded-NAME": at least one word. */
Strings toolchain_command(Arena *arena, const char *name);

/* The words of a variable such as CC. A value that names a file is one word, spaces or not. */
Strings toolchain_split(Arena *arena, const char *value);

bool toolchain_is_linker(const char *program);

/* The same for a command, behind any launchers. */
bool toolchain_drives_linker(Strings words);

/* `words` starts with the tool's name. */
Invocation toolchain_invocation(Arena *arena, Tool tool, Strings words, bool is_linker);

/*
 * A cache that found a shim would hash asneeded in place of the compiler, and distcc would send the
 * shim's path to its server. So if the invocation runs one, this leads it to the real compiler.
 */
void toolchain_unmask_for_cache(Arena *arena, Invocation *invocation);

/* Whether the shim of a cache, or of zig, has been called for anything but a wrapped compiler. */
bool toolchain_is_other_work(Arena *arena, const Invocation *invocation);

/* Whether NAME is an archiver, which is run with no repair. */
bool toolchain_is_companion(const char *name);

/* cross.c: Telling a cross build's target from the machine that builds it. */

/* The triple, if CC, dpkg or the command's --host says that the build is for another architecture.
 */
const char *cross_target(Arena *arena, Strings command);

bool cross_is_this_machine(Arena *arena, const char *triple);

/* Whether this compiler, with these flags, makes programs for the machine that it runs on. */
bool cross_is_for_build(Arena *arena, Strings toolchain);

#endif
