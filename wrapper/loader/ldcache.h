/* glibc's /etc/ld.so.cache. */
#ifndef ASNEEDED_LOADER_LDCACHE_H
#define ASNEEDED_LOADER_LDCACHE_H

#include "base/map.h"
#include "base/text.h"

typedef struct {
    const char *path;
    uint32_t flags; /* which architecture's library it is */
} CacheEntry;

typedef VEC(CacheEntry) CacheEntries;

/*
 * Maps each library name to its CacheEntries, in the file's order, for all
 * architectures. A damaged cache gives what could be read of it, as it does to the loader.
 */
Map ldcache_parse(Arena *arena, Bytes file);

#endif
