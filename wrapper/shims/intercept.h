/* The net under the shims: it catches the links of compilers that a build names by their paths. */
#ifndef ASNEEDED_SHIMS_NET_H
#define ASNEEDED_SHIMS_NET_H

#include "base/error.h"
#include "os/process.h"

/*
 * Spreads a net in the directory of shims `dir`, and gives the value for COMPILER_PATH. `target` is
 * the triple of a cross build, or NULL.
 */
const char *intercept_install(Arena *arena, const char *dir, const char *target, Error *error);

/* Where the net of that directory lies. */
const char *intercept_directory(Arena *arena, const char *dir);

/* The directory of shims whose net is in this process's environment, or NULL. */
const char *intercept_find(Arena *arena);

/* The same, and takes the net away for this process and its children. */
const char *intercept_remove(Arena *arena);

/* The triple that intercept_install was given. `dir` may be NULL. */
const char *intercept_target(Arena *arena, const char *dir);

/* Whether this process was started through a net. */
bool intercept_is_active(void);

/* Then this is the compiler's path and arguments. It is empty if the caller is something else. */
Strings intercept_driver(Arena *arena);

/*
 * And this is what the caller would have run, failing as tool_find does. `toolchain` is the driver
 * with the flags that choose its linker, or empty. The net must have been lifted.
 */
Tool intercept_linker(Arena *arena, Strings toolchain, const char *target, Error *error);

#endif
