/* The libraries that a file names in its string constants, as dlopen("libEGL.so.1", ...) does. */
#ifndef ASNEEDED_ELF_NAMED_LIBRARIES_H
#define ASNEEDED_ELF_NAMED_LIBRARIES_H

#include "base/text.h"

/*
 * Without their directories. A name within a longer text, such as a recorded link line, does not
 * count. Empty for a file that has no .rodata section, or cannot be read.
 */
Strings named_libraries(Arena *arena, const char *path);

#endif
