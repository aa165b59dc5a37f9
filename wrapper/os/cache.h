/* Answers kept between runs. Any fault here is a miss, and nothing worse. */
#ifndef ASNEEDED_OS_CACHE_H
#define ASNEEDED_OS_CACHE_H

#include "base/text.h"

/* $XDG_CACHE_HOME/asneeded or ~/.cache/asneeded, which may not exist. NULL with neither set. */
const char *cache_directory(Arena *arena);

const char *cache_get(Arena *arena, const char *key);
void cache_put(Arena *arena, const char *key, const char *value);

#endif
