/* What one dynamic loader has built into it. */
#ifndef ASNEEDED_LOADER_PLATFORM_H
#define ASNEEDED_LOADER_PLATFORM_H

#include "loader/store.h"

typedef struct {
    Target target;
    bool musl;
    const char *named_interpreter; /* as in PT_INTERP, or NULL if that is not known */
    const char *interpreter;       /* its path on this machine, likewise */
    const char *cache;             /* glibc's ld.so.cache, likewise */
    uint32_t float_abi;            /* see target_float_abi */
    int cpu_level;            /* the x86-64 level that it holds files to; 0 if it asks for none */
    Strings default_dirs;     /* as they lie on this machine */
    const char *lib;          /* $LIB */
    const char *name;         /* $PLATFORM, or NULL */
    Strings subdirs;          /* tried inside each directory, best first, before the directory */
    const char *musl_release; /* for platform_musl_release: "" if it is not known */
    Strings cached_dirs;      /* for search.c: those that ldconfig reads */
    Map dir_variants;         /* for search.c: a directory's subdirs that exist, and then itself */
    Map system_results;       /* for search.c: what the cache and default directories gave */
} Platform;

Platform *platform_describe(Store *store, const Binary *binary);

/* Whether this file has the same loader as the one that the platform was described for. */
bool platform_loads(Arena *arena, const Platform *platform, const Binary *binary);

/* Whether some Linux loader searches this directory by default. */
bool platform_is_default_dir(const char *dir);

/* The release of a musl loader, such as "1.2.3"; NULL if the loader is not here or does not say. */
const char *platform_musl_release(Store *store, Platform *platform);

#endif
