/* Symbols, and the dynamic symbol table of a program or shared library. */
#ifndef ASNEEDED_ELF_SYMBOL_H
#define ASNEEDED_ELF_SYMBOL_H

#include "base/text.h"

#include <stdint.h>

enum {
    SYMBOL_DEFINED = 1 << 0,
    SYMBOL_WEAK = 1 << 1, /* also STB_GNU_UNIQUE */
    SYMBOL_DATA = 1 << 2,
    SYMBOL_COMMON = 1 << 3,       /* a tentative definition, which is not SYMBOL_DEFINED */
    SYMBOL_HIDDEN = 1 << 4,       /* cannot be exported */
    SYMBOL_OLD_VERSION = 1 << 5,  /* name@VERSION, as opposed to name@@VERSION */
    SYMBOL_BASE_VERSION = 1 << 6, /* in its file's first version, or in none */
    SYMBOL_LOOKED_UP = 1 << 7,    /* a relocation makes the loader search for it */
    SYMBOL_COPIED = 1 << 8,       /* a copy relocation takes its value from a library */
    SYMBOL_FUNCTION = 1 << 9,     /* a symbol without a type is neither this nor SYMBOL_DATA */
    SYMBOL_UNIQUE = 1 << 10,      /* STB_GNU_UNIQUE: glibc has one of it, whatever the scope */
    SYMBOL_ADDRESSED = 1 << 11,   /* an import whose address is that of its PLT entry */
    SYMBOL_CALLED = 1 << 12,      /* a relocation of the PLT names it */
    SYMBOL_POINTED_TO = 1 << 13,  /* some other relocation does */
    SYMBOL_THREAD_LOCAL = 1 << 14,
};

typedef struct {
    const char *name;
    const char *version; /* NULL if it has none */
    uint32_t hash;
    uint32_t flags;
} Symbol;

typedef VEC(Symbol) Symbols;

typedef struct {
    const char *library, *version;
    const char *symbol; /* one that is looked up in this version of this library, or NULL */
    uint16_t index;     /* by which the file's symbols refer to it */
    uint32_t hash;      /* of `version`, as the file gives it */
    bool weak;          /* the loader goes on without it */
} VersionNeed;

typedef VEC(VersionNeed) VersionNeeds;

typedef struct {
    const char *version;
    uint16_t index;
    uint32_t hash;
} VersionDefinition;

typedef struct {
    VersionNeeds needs;                 /* their `symbol` is known only if the symbols were read */
    VEC(VersionDefinition) definitions; /* the first is the library's own name */
    uint64_t *met_by;                   /* for the `version` check to remember its last answer */
    bool on_symbols;                    /* there is a DT_VERSYM */
    bool unknown_format;                /* the needs say that they have a format other than 1 */
} Versions;

typedef struct {
    Symbols all;
    VEC(const Symbol *) references; /* those with SYMBOL_LOOKED_UP */
    VersionNeeds version_needs;
    const uint16_t *need_of; /* for each symbol, 1 + an index into those, or 0; NULL if all are 0 */
    uint32_t *slots;         /* open addressing, for definitions only: see slot_entry */
    size_t slot_mask;
    bool calls_dlsym;  /* or dlvsym */
    bool calls_dlopen; /* or dlmopen */
} SymbolTable;

/* The GNU hash with its lowest bit set, which is how it can be had from a file for free. */
uint32_t symbol_hash(const char *name);

/* One without a version. */
Symbol symbol_named(const char *name, uint32_t flags);

/* Whether the symbol is a definition that must come from another file. */
bool symbol_is_import(const Symbol *symbol);

/* Whether any library may have this name, whatever its code. */
bool symbol_is_linkers_own(const char *name);

/* "name" or "name@VERSION". */
const char *symbol_label(Arena *arena, const Symbol *symbol);

/* The need that says which library a member of `table->all` is expected in, or NULL. */
const VersionNeed *symbol_version_need(const SymbolTable *table, const Symbol *symbol);

/* Fills in `references`, `slots` and what it calls from `all`. */
void symbol_table_index(Arena *arena, SymbolTable *table);

/* An empty table that symbol_table_entry can put this many names in. */
SymbolTable symbol_table_with_room(Arena *arena, size_t names);

/* The table's one symbol of that name, which starts out with no flags. */
Symbol *symbol_table_entry(SymbolTable *table, const Symbol *same_name);

/* Whether any definition has this hash. */
bool symbol_table_has_hash(const SymbolTable *table, uint32_t hash);

/* The definition that glibc would take for `reference`, or NULL. `table` may be NULL. */
const Symbol *symbol_find(const SymbolTable *table, const Symbol *reference);

/* The definition that a linker or musl would take: versions are ignored, and old ones skipped. */
const Symbol *symbol_find_default(const SymbolTable *table, const Symbol *reference);

/* The versions in which the table defines the name. */
Strings symbol_versions(Arena *arena, const SymbolTable *table, const Symbol *reference);

#endif
