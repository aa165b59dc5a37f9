/* What a linker writes for --dependency-file: every file that it opened. */
#ifndef ASNEEDED_LINK_DEPFILE_H
#define ASNEEDED_LINK_DEPFILE_H

#include "base/text.h"

/* Empty if the file cannot be read. */
Strings depfile_read(Arena *arena, const char *path);

#endif
