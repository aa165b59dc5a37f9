/* What the dynamic loader reads from a program or shared library. */
#ifndef ASNEEDED_ELF_BINARY_H
#define ASNEEDED_ELF_BINARY_H

#include "base/text.h"
#include "elf/symbol.h"
#include "elf/target.h"

/*
 * dlopen_note.c: Notes in which a file says what it may dlopen:
 * https://systemd.io/ELF_DLOPEN_METADATA/. Each holds JSON such as
 * [{"soname":["libz.so.1"],"feature":"gzip","priority":"suggested"}].
 */

typedef struct {
    Strings sonames; /* alternatives, the preferred one first; never empty */
    const char *feature, *description, *priority; /* each NULL if absent */
    /* The rest is for an entry that `defer` wrote. */
    bool deferred;
    bool has_fallback;
    bool at_start;
    Strings versions;      /* the symbol versions that the file takes from it */
    const char *condition; /* the library after "if", or NULL */
    const char *digest;    /* of its fall-backs; NULL if it has none, or is older than 0.3.0 */
} DlopenEntry;

typedef struct {
    VEC(DlopenEntry) entries;
    const char *damage; /* why a note was left out, as a clause; NULL if none was */
} DlopenNotes;

/* Adds the entries of one note. */
void dlopen_note_parse(Arena *arena, Bytes text, DlopenNotes *notes);

/* The entry by which `defer` has deferred the library of this name, or NULL. */
const DlopenEntry *dlopen_notes_deferring(const DlopenNotes *notes, const char *name);

/* The names of all the deferred libraries. */
Strings dlopen_notes_deferred(Arena *arena, const DlopenNotes *notes);

/* What decides whether a loader accepts a file that it has found. */

/* Why each loader would refuse a file, or crash in it: "has ...", or NULL if it would not. */
typedef struct {
    const char *glibc, *musl;
} Flaws;

/* A variable that the file takes from another, in a way that depends on how it is defined there. */
typedef struct {
    const char *name;
    const VersionNeed *need; /* NULL if it has no version */
    uint64_t size;           /* of the copy */
} ImportedVariable;

typedef VEC(ImportedVariable) ImportedVariables;

typedef struct {
    Flaws flaws;
    ImportedVariables copied;       /* by copy relocations, but for those of glibc and libstdc++ */
    ImportedVariables initial_exec; /* thread-local ones that it wants in static TLS */
    bool misaligned_before_2_35; /* glibc held a library's segments to their p_align until then */
    bool own_initial_exec;       /* it wants its own there */
} LoadFacts;

/* binary.c */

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

/*
 * lookup.c: Looks a few names up through a file's hash table, where reading all its symbols would
 * be slow.
 */

typedef struct {
    bool defined;
    bool is_protected; /* STV_PROTECTED */
    uint64_t size;
} LookupResult;

/* How `library`, which is at `path`, defines each of the names. */
LookupResult *lookup_symbols(Arena *arena, const char *path, const Binary *library,
                             ImportedVariables variables);

#endif
