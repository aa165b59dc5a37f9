/* glibc's /etc/ld.so.cache, and the configuration that ldconfig makes it from. */
#ifndef ASNEEDED_LOADER_LDCACHE_H
#define ASNEEDED_LOADER_LDCACHE_H

#include "base/map.h"
#include "base/text.h"
#include "loader/store.h"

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

/* ldconf.c: glibc's /etc/ld.so.conf, which says what the next ldconfig will put in the cache. */

/* The directories that the file beside `cache` lists, in order, as they lie on this machine. */
Strings ldconf_dirs(Store *store, const char *cache);

#endif
