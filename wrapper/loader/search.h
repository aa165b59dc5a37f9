/* Where the loader finds a library. */
#ifndef ASNEEDED_LOADER_SEARCH_H
#define ASNEEDED_LOADER_SEARCH_H

#include "base/memory.h"
#include "base/text.h"
#include "loader/loader.h"
#include "loader/store.h"

/* search.c: Where the loader finds one library. */

typedef struct {
    Arena *arena; /* for what lasts only as long as the closure */
    Loader *loader;
    Platform *platform;
    Strings library_path;
    const LinkerView *linker; /* NULL except at link time */
    bool relative_only;       /* the absolute entries of run paths are passed over */
    bool direct_only;         /* what the libraries need in their turn is not loaded */
} Search;

/* With the loader's own settings, and no platform yet. */
Search search_start(Arena *arena, Loader *loader);

/* The run paths and the library path that apply to `requester`, expanded and in order. */
SearchDirs search_dirs(const Search *search, Loaded *requester);

/* By the run path of `owner` alone, whoever would use it. */
Found search_own_run_path(const Search *search, const Loaded *owner, const char *name);

/* By the cache and the default directories alone. */
Found search_system(const Search *search, const char *name);

/* As at run time. */
Found search_at_run_time(const Search *search, Loaded *requester, const char *name);

/* Whether the loader would also find the library without any absolute path that a file names. */
bool search_is_relocatable(const Search *search, const Loaded *requester, const char *name);

/* Whether the file at this path comes from a staged directory, and not from the machine. */
bool search_is_staged(const Search *search, const char *path);

/* As search_at_run_time, unless the search has a linker's view. */
Found search_library(const Search *search, Loaded *requester, const char *name);

/* Where a search is likely to end, or NULL. It reads no library. */
const char *search_guess(const Search *search, Loaded *requester, const char *name);

/* Every place that is tried for `requester`, in words. */
Strings search_describe(const Search *search, Loaded *requester);

/* The directory that $ORIGIN stands for in this object. */
const char *search_origin(const Search *search, const Loaded *loaded);

/* Whether a run path entry, or a name with a slash, starts at the working directory. */
bool search_is_relative(const char *path);

/* Why the loader gives up at a Found's `unusable` file. It completes a sentence about the file. */
const char *search_refusal(const Search *search, const char *path);

const char *found_by_name(FoundBy by);

/* ldcache.c: glibc's /etc/ld.so.cache, and the configuration that ldconfig makes it from. */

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
