/* The model of the dynamic loader: its settings, and one object in a process. */
#ifndef ASNEEDED_LOADER_LOADER_H
#define ASNEEDED_LOADER_LOADER_H

#include "loader/store.h"

/* platform.c: What one dynamic loader has built into it. */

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

/* loader.c: The types that the loader model shares: its settings, and one object in a process. */

/*
 * At link time a run path often leads nowhere yet, or to an older installed copy, so libraries
 * are read from where the linker finds them.
 */
typedef struct {
    Map by_name;        /* a name in NEEDED to the path of the linker's input */
    Map on_system;      /* those of them that the toolchain found by itself */
    Map link_names;     /* a name in NEEDED to the Strings that the line calls that library */
    Strings first_dirs; /* -rpath-link */
    Strings last_dirs;  /* tried when the loader would find nothing */
} LinkerView;

/* Ready once `store` is. */
typedef struct Loader {
    Store store;
    Strings library_path;
    bool ignore_cache;
    VEC(Platform *) platforms;
    Map lookups;   /* for unloadable.c */
    Map leftovers; /* for binding.c */
    Map presumed;  /* a name to the Binary that stands for it where none is found */
    Map traits;    /* for needed/traits.c */
    Map caches;    /* for search.c: each ld.so.cache that has been read, by its path */
    struct Loader *with_symbols; /* for advice.c: its like, if this one reads none */
} Loader;

/* One with the same settings, that has read nothing yet. */
Loader loader_like(const Loader *loader, Arena *arena);

/* The one that loads this file. */
Platform *loader_platform(Arena *scratch, Loader *loader, const Binary *binary);

typedef enum {
    NOT_FOUND,
    FOUND_AS_ROOT,
    FOUND_AS_INTERPRETER,
    FOUND_BY_PATH, /* the name has a slash */
    FOUND_BY_RPATH,
    FOUND_BY_LIBRARY_PATH,
    FOUND_BY_RUNPATH,
    FOUND_BY_CACHE,
    FOUND_BY_DEFAULT,
    FOUND_BY_LINKER,
    FOUND_PRESUMED, /* see Loader.presumed. Its path names no file */
} FoundBy;

typedef struct {
    FoundBy by;
    const char *path;     /* NULL if not found */
    const Binary *binary; /* likewise */
    const char *unusable; /* the file at which the loader gives up, if any */
} Found;

typedef struct {
    const char *dir;
    FoundBy by;
    const struct Loaded *owner; /* of the run path; NULL for the library path */
} SearchDir;

typedef VEC(SearchDir) SearchDirs;

typedef VEC(struct Loaded *) LoadedList;

/* Who can bind to an object's symbols. */
typedef enum {
    SCOPE_GLOBAL,
    SCOPE_MODULE, /* it came with a module that was opened RTLD_LOCAL: only what came along */
    SCOPE_SHARED, /* the same, but the subject needs it too */
} SymbolScope;

typedef enum { RUNTIME_OTHER = 1, RUNTIME_GLIBC = 2, RUNTIME_LIBC = 4 } RuntimeFlag;

typedef struct Loaded {
    const char *name; /* as it was first asked for */
    Found found;
    struct Loaded *parent; /* who asked first; NULL for the program */
    LoadedList needs;      /* one for each of its dependencies; NULL for a skipped one */
    LoadedList deferred;   /* likewise for its dlopen notes, in closure_with_deferred only */
    size_t position;       /* in the order of symbol lookup */
    bool auditing;         /* it is there only for a DT_AUDIT, in a namespace of its own */
    SymbolScope scope;
    unsigned runtime;       /* the runtime_flags of its name; none for the first file */
    struct Traits *traits;  /* for needed/traits.c */
    const SearchDirs *dirs; /* for search.c: where its own dependencies are sought */
} Loaded;

/* runtime.c: The libraries that come with a language, known by their names. */

/* A RuntimeFlag for each kind that a library of this name is. */
unsigned runtime_flags(const char *name);

static inline bool runtime_is_libc(const Loaded *library) {
    return library->runtime & RUNTIME_LIBC;
}

/* libc, libm, libpthread and the others that glibc installs. */
static inline bool runtime_is_glibc(const Loaded *library) {
    return library->runtime & RUNTIME_GLIBC;
}

/* Those, and the runtimes of C++, Fortran and the compiler. */
static inline bool runtime_is_any(const Loaded *library) {
    return library->runtime;
}

/* loader.c: A closure reads its files one by one. With their symbols, that is most of the work. */

/* Reads the files in parallel, and if that is with symbols, what they are likely to load too. */
void preload(Loader *loader, WalkedFiles files);

#endif
