/*
 * No dynamic entry says how many symbols there are. The hash table covers the definitions and the
 * relocations cover the references, so the count is the larger of what those two reach.
 */
#include "elf/tables.h"

enum {
    FIRST_OWN_VERSION = 2,
    TAG_ANDROID_REL = 0x6000000f,
    TAG_ANDROID_RELA = 0x60000011,
};

typedef struct {
    Arena *arena;
    Image *image;
    Bytes names;
    const Versions *versions;
    SymbolTable *table;
    size_t count;
    const uint32_t *hashes; /* of the symbols from `first_hashed` up to `hashed_end` */
    size_t first_hashed, hashed_end;
    const uint32_t *buckets;
    uint32_t bucket_count;
    RelocationTables relocations;
    const GElf_Versym *version_of; /* for each symbol, or NULL */
    const char **version_names;
    uint16_t *version_needs; /* for each version, 1 + its index among the needs, or 0 */
    size_t version_count;
} SymbolReader;

static const char *name_at(SymbolReader *reader, uint64_t offset) {
    if (offset < reader->names.len)
        return reader->names.data + offset;
    image_damaged(reader->image, "a name lies outside its string table");
    return "";
}

static const uint32_t *words_at(SymbolReader *reader, uint64_t address, uint64_t count) {
    return image_array(reader->image, address, count, ELF_T_WORD);
}

static uint64_t at_most(uint64_t value, uint64_t limit) {
    return value < limit ? value : limit;
}

static void read_gnu_hash(SymbolReader *reader, uint64_t address) {
    const uint32_t *header = words_at(reader, address, 4);
    if (!header || header[0] == 0)
        return;
    address += 16 + (uint64_t)header[2] * (reader->image->target.wide ? 8 : 4);
    const uint32_t *buckets = words_at(reader, address, header[0]);
    uint32_t last_chain = 0;
    for (size_t i = 0; buckets && i < header[0]; i++)
        last_chain = buckets[i] > last_chain ? buckets[i] : last_chain;
    if (last_chain == 0 || last_chain < header[1])
        return;
    address += (uint64_t)header[0] * 4;
    uint64_t available = image_extent(reader->image, address) / 4;
    uint64_t end = last_chain - header[1];
    for (uint64_t margin = 64; end < available; margin *= 16) {
        uint64_t len = at_most(end + margin, available);
        reader->hashes = words_at(reader, address, len);
        if (!reader->hashes)
            return;
        for (; end < len; end++) {
            if (reader->hashes[end] & 1) {
                reader->buckets = buckets;
                reader->bucket_count = header[0];
                reader->first_hashed = header[1];
                reader->count = reader->hashed_end = (size_t)(header[1] + end + 1);
                return;
            }
        }
    }
    image_damaged(reader->image, "its hash table has no end");
}

static const uint32_t *copy_words(Arena *arena, const uint32_t *words, size_t count) {
    return memcpy(arena_bytes(arena, count * sizeof *words), words, count * sizeof *words);
}

GnuHash dynsym_read_hash(Arena *arena, Image *image) {
    SymbolReader reader = {arena, .image = image};
    read_gnu_hash(&reader, image_tag(image, DT_GNU_HASH));
    if (!reader.buckets)
        return (GnuHash){0};
    return (GnuHash){copy_words(arena, reader.buckets, reader.bucket_count),
                     copy_words(arena, reader.hashes, reader.hashed_end - reader.first_hashed),
                     reader.bucket_count, reader.first_hashed, reader.hashed_end};
}

/* symbol_hash has lost the lowest bit, so either of two buckets may have the name. */
bool dynsym_has_hash(const GnuHash *table, uint32_t hash) {
    for (uint32_t bit = 0; table->bucket_count && bit < 2; bit++) {
        for (size_t i = table->buckets[(hash ^ bit) % table->bucket_count];
             i && i >= table->first && i < table->end; i++) {
            uint32_t entry = table->hashes[i - table->first];
            if ((entry | 1) == hash)
                return true;
            if (entry & 1)
                break;
        }
    }
    return false;
}

static void read_hash(SymbolReader *reader) {
    const Image *image = reader->image;
    if (image_tag(image, DT_GNU_HASH)) {
        read_gnu_hash(reader, image_tag(image, DT_GNU_HASH));
    } else if (image_tag(image, DT_HASH)) {
        /* s390x and Alpha alone have 64-bit entries here. */
        bool wide = image->target.wide &&
                    (image->target.machine == EM_S390 || image->target.machine == EM_ALPHA);
        const uint32_t *header = words_at(reader, image_tag(image, DT_HASH), wide ? 4 : 2);
        if (header)
            reader->count = wide ? header[2] | header[3] : header[1];
    }
}

static void count_referenced(SymbolReader *reader) {
    for (size_t t = 0; t < reader->relocations.len; t++) {
        const RelocationTable *table = &reader->relocations.at[t];
        for (uint64_t i = table->relative; i < table->count; i++) {
            size_t symbol = relocation_at(table, (size_t)i).symbol;
            if (symbol && symbol >= reader->count)
                reader->count = symbol + 1;
        }
    }
}

/* MIPS binds through its GOT and Android packs relocations: there, any symbol may be looked up. */
static bool relocations_tell_all(const Image *image) {
    return image->target.machine != EM_MIPS && !image_tag(image, TAG_ANDROID_REL) &&
           !image_tag(image, TAG_ANDROID_RELA);
}

static void name_version(SymbolReader *reader, size_t index, const char *name, size_t need) {
    if (index < FIRST_OWN_VERSION || index >= reader->version_count)
        return;
    reader->version_names[index] = name;
    reader->version_needs[index] = (uint16_t)need;
}

static void read_versions(SymbolReader *reader) {
    Image *image = reader->image;
    uint64_t address = image_tag(image, DT_VERSYM);
    reader->version_of = address ? image_array(image, address, reader->count, ELF_T_HALF) : NULL;
    if (!reader->version_of)
        return;
    for (size_t i = 0; i < reader->count; i++)
        if ((reader->version_of[i] & VERSION_INDEX) >= reader->version_count)
            reader->version_count = (size_t)(reader->version_of[i] & VERSION_INDEX) + 1;
    reader->version_names = NEW_ARRAY(image->scratch, const char *, reader->version_count);
    reader->version_needs = NEW_ARRAY(image->scratch, uint16_t, reader->version_count);
    EACH (definition, reader->versions->definitions)
        name_version(reader, definition->index, definition->version, 0);
    VersionNeeds needs = reader->versions->needs;
    for (size_t i = 0; i < needs.len; i++)
        name_version(reader, needs.at[i].index, needs.at[i].version, i + 1);
    uint16_t *need_of = NEW_ARRAY(reader->arena, uint16_t, reader->count);
    for (size_t i = 0; i < reader->count; i++)
        need_of[i] = reader->version_needs[reader->version_of[i] & VERSION_INDEX];
    reader->table->need_of = need_of;
}

static Symbol convert(SymbolReader *reader, size_t index, const GElf_Sym *entry) {
    Symbol symbol = {.name = name_at(reader, entry->st_name), .flags = image_symbol_flags(entry)};
    if (symbol.flags & SYMBOL_HIDDEN || !entry->st_name)
        return (Symbol){.name = "", .flags = SYMBOL_HIDDEN};
    bool hashed = index >= reader->first_hashed && index < reader->hashed_end;
    symbol.hash =
        hashed ? reader->hashes[index - reader->first_hashed] | 1 : symbol_hash(symbol.name);
    unsigned version = reader->version_of ? reader->version_of[index] : 0;
    if (reader->version_of)
        symbol.version = reader->version_names[version & VERSION_INDEX];
    if (version & VERSION_OLD)
        symbol.flags |= SYMBOL_OLD_VERSION;
    if ((version & VERSION_INDEX) <= FIRST_OWN_VERSION)
        symbol.flags |= SYMBOL_BASE_VERSION;
    return symbol;
}

static void mark_looked_up(Symbol *symbol, uint32_t how) {
    if (!(symbol->flags & SYMBOL_HIDDEN))
        symbol->flags |= SYMBOL_LOOKED_UP | how;
}

static void mark_referenced(SymbolReader *reader, const RelocationTable *table, Symbol *symbols) {
    const Architecture *architecture = target_architecture(reader->image->target);
    for (uint64_t i = table->relative; i < table->count; i++) {
        Relocation relocation = relocation_at(table, (size_t)i);
        if (!relocation.symbol)
            continue;
        Symbol *symbol = &symbols[relocation.symbol];
        bool copy = architecture && relocation.type == architecture->copy_relocation;
        mark_looked_up(symbol, copy         ? SYMBOL_COPIED
                               : table->plt ? SYMBOL_CALLED
                                            : SYMBOL_POINTED_TO);
        size_t need = reader->table->need_of ? reader->table->need_of[relocation.symbol] : 0;
        if (need)
            reader->table->version_needs.at[need - 1].symbol = symbol->name;
    }
}

static void read_symbols(SymbolReader *reader) {
    Image *image = reader->image;
    const void *entries = image_array(image, image_tag(image, DT_SYMTAB), reader->count, ELF_T_SYM);
    if (!entries)
        return;
    read_versions(reader);
    Symbol *symbols = NEW_ARRAY(reader->arena, Symbol, reader->count);
    bool all_looked_up = !relocations_tell_all(image);
    for (size_t i = 0; i < reader->count; i++) {
        GElf_Sym entry = image_symbol_in(image, entries, i);
        symbols[i] = convert(reader, i, &entry);
        if (all_looked_up)
            mark_looked_up(&symbols[i], 0);
    }
    for (size_t t = 0; t < reader->relocations.len; t++)
        mark_referenced(reader, &reader->relocations.at[t], symbols);
    reader->table->all = (Symbols){symbols, reader->count, reader->count};
}

const SymbolTable *dynsym_read(Arena *arena, Image *image, const Versions *versions,
                               RelocationTables relocations) {
    SymbolReader reader = {arena,     image, image->names, versions, NEW(arena, SymbolTable),
                           .count = 0};
    reader.table->version_needs = versions->needs;
    read_hash(&reader);
    if (relocations_tell_all(image))
        reader.relocations = relocations;
    count_referenced(&reader);
    if (reader.count > 0 && !image->damage)
        read_symbols(&reader);
    symbol_table_index(arena, reader.table);
    return reader.table;
}
