/* CMake ends a run path with colons, to leave room for the one that "cmake --install" writes. */
#ifndef ASNEEDED_JUDGE_CMAKE_PADDING_H
#define ASNEEDED_JUDGE_CMAKE_PADDING_H

#include "base/text.h"

/* How many of the last `entries` are padding. None are once the file has left its build tree. */
size_t cmake_padding(Arena *arena, const char *file, Strings entries);

#endif
