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
} VersionNeed;

typedef struct {
    Symbols all;
    VEC(const Symbol *) references; /* those with SYMBOL_LOOKED_UP */
    VEC(VersionNeed) version_needs;
    uint32_t *slots; /* open addressing: 1 + an index into `all`, for definitions only */
    size_t slot_mask;
} SymbolTable;

/* The GNU hash with its lowest bit set, which is how it can be had from a file for free. */
uint32_t symbol_hash(const char *name);

/* One without a version. */
Symbol symbol_named(const char *name, uint32_t flags);

/* Whether the symbol is a definition that must come from another file. */
bool symbol_is_import(const Symbol *symbol);

/* "name" or "name@VERSION". */
const char *symbol_label(Arena *arena, const Symbol *symbol);

/* Fills in `references` and `slots` from `all`. */
void symbol_table_index(Arena *arena, SymbolTable *table);

/* The definition that glibc would take for `reference`, or NULL. `table` may be NULL. */
const Symbol *symbol_find(const SymbolTable *table, const Symbol *reference);

/* The definition that a linker or musl would take: versions are ignored, and old ones skipped. */
const Symbol *symbol_find_default(const SymbolTable *table, const Symbol *reference);

#endif
