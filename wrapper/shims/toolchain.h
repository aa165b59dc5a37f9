/* Which real tool each of asneeded's names stands for. */
#ifndef ASNEEDED_SHIMS_TOOLCHAIN_H
#define ASNEEDED_SHIMS_TOOLCHAIN_H

#include "base/text.h"

/* The command for "asneeded-NAME": at least one word. */
Strings toolchain_command(Arena *arena, const char *name);

/* The words of a variable such as CC. A value that names a file is one word, spaces or not. */
Strings toolchain_split(Arena *arena, const char *value);

bool toolchain_is_linker(const char *program);

/* Whether NAME is an archiver, which is run with no repair. */
bool toolchain_is_companion(const char *name);

#endif
