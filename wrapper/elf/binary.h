/* What the dynamic loader reads from a program or shared library. */
#ifndef ASNEEDED_ELF_BINARY_H
#define ASNEEDED_ELF_BINARY_H

#include "elf/dlopen_note.h"
#include "elf/load_facts.h"
#include "elf/symbol.h"
#include "elf/target.h"

typedef enum {
    BINARY_UNREADABLE, /* not a regular file, or it cannot be opened */
    BINARY_NOT_ELF,
    BINARY_ARCHIVE,
    BINARY_DAMAGED,
    BINARY_STATIC, /* ELF that loads nothing: static, relocatable, core or debug information */
    BINARY_PROGRAM,
    BINARY_LIBRARY,
} BinaryKind;

typedef enum { DEPENDENCY_NEEDED, DEPENDENCY_FILTER, DEPENDENCY_AUXILIARY } DependencyKind;

typedef struct {
    const char *name;
    DependencyKind kind;
} Dependency;

typedef VEC(Dependency) Dependencies;

typedef struct {
    BinaryKind kind;
    const char *problem; /* completes a sentence about a file that is not a library */
    Target target;       /* zero unless the header could be read */
    Abi abi;             /* likewise */
    const char *foreign; /* see magic_foreign */
    const char *interpreter, *soname, *rpath, *runpath; /* each NULL if absent */
    Dependencies dependencies;
    Strings
        stubs_files; /* the entries for the stubs of `trim --defer`, which are not among those */
    bool searches_stubs_file_dir; /* that entry is left out of its run path here */
    Strings auditors;             /* DT_AUDIT and DT_DEPAUDIT */
    Versions versions;
    DlopenNotes dlopen;
    LoadFacts loading;
    uint32_t x86_levels;        /* bit 1 if it is marked as needing x86-64-v2, and so on */
    bool indirect_access;       /* it was built with -mno-direct-extern-access */
    bool packed_relocations;    /* DT_RELR */
    bool fixed_address;         /* ET_EXEC */
    bool no_default_dirs;       /* DF_1_NODEFLIB */
    bool no_dlopen;             /* DF_1_NOOPEN */
    bool static_tls;            /* DF_STATIC_TLS */
    uint64_t tls_size;          /* of PT_TLS */
    uint64_t tls_align;         /* likewise; at least 1 */
    bool executable_stack;      /* by PT_GNU_STACK, or by the machine's default if it has none */
    bool symbolic;              /* its own definitions come first for its own references */
    bool stamp_is_final;        /* see file_stamp_is_final */
    uint64_t size;              /* of the file */
    const char *stamp;          /* the file's from before it was read, if its symbols were */
    const SymbolTable *symbols; /* NULL unless asked for */
    struct LazySymbols *lazy;   /* NULL unless binary_symbols has them still to read */
} Binary;

/*
 * Never NULL: `kind` says what was found. Threads with their own arenas may call this at once. A
 * stubs file of `trim --defer` counts as a part of its file, which then looks as if it had been
 * linked with `defer`.
 */
Binary *binary_read(Arena *arena, const char *path, bool with_symbols);

/* The same, but the symbols are left for binary_symbols to read. Only one thread may use it. */
Binary *binary_read_lazily(Arena *arena, const char *path);

/* NULL if they were not asked for, or if the file has proved damaged or needs other libraries now.
 */
const SymbolTable *binary_symbols(const Binary *binary);

/* These three read nothing. The first is true also of a name that only has the same hash. */
bool binary_may_define(const Binary *binary, uint32_t hash);
size_t binary_symbol_count(const Binary *binary);
bool binary_lacks_symbols(const Binary *binary);

bool binary_is_dynamic(const Binary *binary);

/* Whether to report the file as one that cannot be judged. Text is, if the user `named` it. */
bool binary_is_unjudgeable(const Binary *binary, bool named);

/* Text that stands for this very Binary in a map. */
const char *binary_key(Arena *arena, const Binary *binary);

/* The names in DT_NEEDED, in order. */
Strings binary_needed(Arena *arena, const Binary *binary);

/* The entries of DT_RPATH and DT_RUNPATH as they are written. */
Strings binary_run_path(Arena *arena, const Binary *binary);

#endif
