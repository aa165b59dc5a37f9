/* Telling a cross build's target from the machine that builds it. */
#ifndef ASNEEDED_SHIMS_CROSS_H
#define ASNEEDED_SHIMS_CROSS_H

#include "base/text.h"

/* The triple, if CC, dpkg or the command's --host says that the build is for another architecture.
 */
const char *cross_target(Arena *arena, Strings command);

bool cross_is_this_machine(Arena *arena, const char *triple);

/* Whether this compiler, with these flags, makes programs for the machine that it runs on. */
bool cross_is_for_build(Arena *arena, Strings toolchain);

#endif
