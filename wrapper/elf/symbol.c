#include "elf/symbol.h"

uint32_t symbol_hash(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash | 1;
}

Symbol symbol_named(const char *name, uint32_t flags) {
    return (Symbol){name, NULL, symbol_hash(name), flags};
}

bool symbol_is_import(const Symbol *symbol) {
    return !(symbol->flags & SYMBOL_DEFINED) || symbol->flags & SYMBOL_COPIED;
}

/* mold alone makes the last a strong import. */
bool symbol_is_linkers_own(const char *name) {
    static const char *const names[] = {"_init",       "_fini",          "_end", "_edata",
                                        "__bss_start", "__cxa_finalize", NULL};
    return text_among(name, names);
}

const char *symbol_label(Arena *arena, const Symbol *symbol) {
    return symbol->version ? text_format(arena, "%s@%s", symbol->name, symbol->version)
                           : symbol->name;
}

const VersionNeed *symbol_version_need(const SymbolTable *table, const Symbol *symbol) {
    size_t need = table->need_of ? table->need_of[symbol - table->all.at] : 0;
    return need ? &table->version_needs.at[need - 1] : NULL;
}

/* Names that differ in their last letter have neighbouring GNU hashes, which would cluster. */
static size_t first_slot(uint32_t hash) {
    return (size_t)((hash * 0x9e3779b97f4a7c15U) >> 32);
}

/* 1 + the index, and above it as much of the hash as fits, which spares a look at most others. */
static uint32_t slot_entry(const SymbolTable *table, const Symbol *symbol) {
    return (symbol->hash & ~(uint32_t)table->slot_mask) | (uint32_t)(symbol - table->all.at + 1);
}

static void make_slots(Arena *arena, SymbolTable *table, size_t names) {
    size_t size = 4;
    while (size < names * 2)
        size *= 2;
    table->slots = NEW_ARRAY(arena, uint32_t, size);
    table->slot_mask = size - 1;
}

static void note_import(SymbolTable *table, const char *name) {
    if (name[0] != 'd' || name[1] != 'l')
        return;
    /* `trim --defer` gives these two imports a suffix. */
    table->calls_dlsym |= text_equal(name, "dlsym") || text_equal(name, "dlvsym") ||
                          text_after(name, "dlsym.") || text_after(name, "dlvsym.");
    table->calls_dlopen |= text_equal(name, "dlopen") || text_equal(name, "dlmopen");
}

void symbol_table_index(Arena *arena, SymbolTable *table) {
    make_slots(arena, table, table->all.len);
    EACH (symbol, table->all) {
        if (symbol->flags & SYMBOL_LOOKED_UP)
            PUSH(arena, &table->references, symbol);
        if (!(symbol->flags & SYMBOL_DEFINED)) {
            note_import(table, symbol->name);
            continue;
        }
        size_t slot = first_slot(symbol->hash);
        while (table->slots[slot & table->slot_mask])
            slot++;
        table->slots[slot & table->slot_mask] = slot_entry(table, symbol);
    }
}

/* The next definition with this hash. `slot` starts at first_slot. */
static Symbol *next_with_hash(const SymbolTable *table, uint32_t hash, size_t *slot) {
    for (uint32_t entry = 0; (entry = table->slots[(*slot)++ & table->slot_mask]);) {
        Symbol *symbol = &table->all.at[(entry & table->slot_mask) - 1];
        if ((entry ^ hash) <= table->slot_mask && symbol->hash == hash)
            return symbol;
    }
    return NULL;
}

static Symbol *next_with_name(const SymbolTable *table, const Symbol *reference, size_t *slot) {
    for (Symbol *symbol = NULL; table && (symbol = next_with_hash(table, reference->hash, slot));)
        if (text_equal(symbol->name, reference->name))
            return symbol;
    return NULL;
}

bool symbol_table_has_hash(const SymbolTable *table, uint32_t hash) {
    return next_with_hash(table, hash, &(size_t){first_slot(hash)});
}

SymbolTable symbol_table_with_room(Arena *arena, size_t names) {
    SymbolTable table = {.all = {arena_bytes(arena, names * sizeof(Symbol)), 0, names}};
    make_slots(arena, &table, names);
    return table;
}

Symbol *symbol_table_entry(SymbolTable *table, const Symbol *same_name) {
    size_t slot = first_slot(same_name->hash);
    Symbol *entry = next_with_name(table, same_name, &slot);
    if (entry)
        return entry;
    entry = &table->all.at[table->all.len++];
    *entry = (Symbol){same_name->name, NULL, same_name->hash, 0};
    /* The search has stopped just past an empty slot. */
    table->slots[(slot - 1) & table->slot_mask] = slot_entry(table, entry);
    return entry;
}

const Symbol *symbol_find(const SymbolTable *table, const Symbol *reference) {
    size_t slot = first_slot(reference->hash);
    const Symbol *current = NULL;
    for (const Symbol *symbol = NULL; (symbol = next_with_name(table, reference, &slot));) {
        bool old = symbol->flags & SYMBOL_OLD_VERSION;
        if (reference->version) {
            /* A definition without a version satisfies any, which lets allocators interpose. */
            if (symbol->version ? text_equal(symbol->version, reference->version) : !old)
                return symbol;
        } else if (symbol->flags & SYMBOL_BASE_VERSION) {
            /* The reference predates versions, so it means the oldest definition. */
            return symbol;
        } else if (!old) {
            current = symbol;
        }
    }
    return current;
}

const Symbol *symbol_find_default(const SymbolTable *table, const Symbol *reference) {
    size_t slot = first_slot(reference->hash);
    for (const Symbol *symbol = NULL; (symbol = next_with_name(table, reference, &slot));)
        if (!(symbol->flags & SYMBOL_OLD_VERSION))
            return symbol;
    return NULL;
}

Strings symbol_versions(Arena *arena, const SymbolTable *table, const Symbol *reference) {
    size_t slot = first_slot(reference->hash);
    Strings versions = {0};
    for (const Symbol *symbol = NULL; (symbol = next_with_name(table, reference, &slot));)
        if (symbol->version)
            PUSH(arena, &versions, symbol->version);
    return versions;
}
