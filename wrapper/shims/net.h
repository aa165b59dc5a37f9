/* The net under the shims: it catches the links of compilers that a build names by their paths. */
#ifndef ASNEEDED_SHIMS_NET_H
#define ASNEEDED_SHIMS_NET_H

#include "base/error.h"
#include "os/process.h"

/*
 * Spreads a net in the directory of shims `dir`, and gives the value for COMPILER_PATH. `target` is
 * the triple of a cross build, or NULL.
 */
const char *net_spread(Arena *arena, const char *dir, const char *target, Error *error);

/* Where the net of that directory lies. */
const char *net_directory(Arena *arena, const char *dir);

/* The directory of shims whose net is in this process's environment, or NULL. */
const char *net_find(Arena *arena);

/* The same, and takes the net away for this process and its children. */
const char *net_lift(Arena *arena);

/* The triple that net_spread was given. `dir` may be NULL. */
const char *net_target(Arena *arena, const char *dir);

/* Whether this process was started through a net. */
bool net_has_caught_us(void);

/* Then this is the compiler's path and arguments. It is empty if the caller is something else. */
Strings net_driver(Arena *arena);

/*
 * And this is what the caller would have run, failing as tool_find does. `toolchain` is the driver
 * with the flags that choose its linker, or empty. The net must have been lifted.
 */
Tool net_linker(Arena *arena, Strings toolchain, const char *target, Error *error);

#endif
