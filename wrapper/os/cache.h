/* Answers kept between runs. Any fault here is a miss, and nothing worse. */
#ifndef ASNEEDED_OS_CACHE_H
#define ASNEEDED_OS_CACHE_H

#include "base/text.h"

/* $XDG_CACHE_HOME/asneeded or ~/.cache/asneeded, which may not exist. NULL with neither set. */
const char *cache_directory(Arena *arena);

typedef enum {
    CACHE_ANSWERS,     /* a compiler's */
    CACHE_SIMULATIONS, /* each rebuilt library brings new ones, so a new entry may replace an old
                          one */
} CacheKind;

/* A value is at most 4,000 bytes long. */
const char *cache_get(Arena *arena, CacheKind kind, const char *key);
void cache_put(Arena *arena, CacheKind kind, const char *key, const char *value);

#endif
