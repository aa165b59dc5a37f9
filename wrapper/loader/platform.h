/* What one dynamic loader has built into it. */
#ifndef ASNEEDED_LOADER_PLATFORM_H
#define ASNEEDED_LOADER_PLATFORM_H

#include "loader/store.h"

typedef struct {
    Target target;
    bool musl;
    const char *interpreter; /* its path on this machine, or NULL if that is not known */
    const char *cache;       /* glibc's ld.so.cache, likewise */
    uint32_t float_abi;      /* see target_float_abi */
    Strings default_dirs;    /* as they lie on this machine */
    const char *lib;         /* $LIB */
    const char *name;        /* $PLATFORM, or NULL */
    Strings subdirs;         /* tried inside each directory, best first, before the directory */
    Map dir_variants;        /* for search.c: a directory's subdirs that exist, and then itself */
    Map system_results;      /* for search.c: what the cache and default directories gave */
} Platform;

/* Text that is equal for two files if they are loaded by the same loader. */
const char *platform_key(Arena *arena, const Binary *binary);

Platform *platform_describe(Store *store, const Binary *binary);

/* Whether some Linux loader searches this directory by default. */
bool platform_is_default_dir(const char *dir);

#endif
