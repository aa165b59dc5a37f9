/* Which real tool each of asneeded's names stands for. */
#ifndef ASNEEDED_SHIMS_TOOLCHAIN_H
#define ASNEEDED_SHIMS_TOOLCHAIN_H

#include "wrap/call.h"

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

#endif
