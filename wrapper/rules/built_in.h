/* The presets, stand-ins and CMake scripts, which are built into the program as text. */
#ifndef ASNEEDED_RULES_BUILT_IN_H
#define ASNEEDED_RULES_BUILT_IN_H

#include "base/text.h"

/* The text of the file with this path in the source tree, such as rules/glibc.rules; or NULL. */
const char *built_in_text(const char *path);

/* The names of the built-in files that lie directly in this directory of the source tree. */
Strings built_in_list(Arena *arena, const char *dir);

#endif
