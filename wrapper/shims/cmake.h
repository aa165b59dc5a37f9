/* What stands in for cmake under `asneeded run`. */
#ifndef ASNEEDED_SHIMS_CMAKE_H
#define ASNEEDED_SHIMS_CMAKE_H

#include "base/error.h"

bool cmake_is_name(const char *program);

/* Changes the environment, and gives the words to run in place of `words`. Empty on failure. */
Strings cmake_prepare(Arena *arena, Strings words, Error *error);

#endif
