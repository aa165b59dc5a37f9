/* glibc's /etc/ld.so.cache. */
#ifndef ASNEEDED_LOADER_LDCACHE_H
#define ASNEEDED_LOADER_LDCACHE_H

#include "base/map.h"
#include "base/text.h"

/*
 * Maps each library name to the Strings that are its paths, in the file's order, for all
 * architectures. A damaged cache gives what could be read of it, as it does to the loader.
 */
Map ldcache_parse(Arena *arena, Bytes file);

#endif
