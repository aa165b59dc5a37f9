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

/* Whether NAME is an archiver, which is run with no repair. */
bool toolchain_is_companion(const char *name);

#endif
