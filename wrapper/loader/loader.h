/* The types that the loader model shares: its settings, and one object in a process. */
#ifndef ASNEEDED_LOADER_LOADER_H
#define ASNEEDED_LOADER_LOADER_H

#include "loader/platform.h"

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

#endif
