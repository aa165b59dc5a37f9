#include "elf/binary.h"
#include "elf/image.h"
#include "elf/tables.h"
#include "os/file.h"

#include <unistd.h>

typedef struct {
    Image *image;
    const Binary *library;
    const ImportedVariable *variable;
    LookupResult result;
} VariableLookup;

/* 0 once the image is damaged. */
static uint32_t word_at(Image *image, uint64_t table, uint64_t index) {
    const char *bytes =
        image->damage ? NULL : image_bytes(image, image->scratch, table, index * 4, 4);
    return bytes ? image_word(image, bytes) : 0;
}

static bool has_wanted_version(const VariableLookup *lookup, uint32_t symbol) {
    unsigned version = image_symbol_version(lookup->image, symbol);
    const VersionNeed *need = lookup->variable->need;
    if (!need || (version & VERSION_INDEX) <= VER_NDX_GLOBAL)
        return !(version & VERSION_OLD);
    EACH (definition, lookup->library->versions.definitions)
        if (definition->index == (version & VERSION_INDEX))
            return text_equal(definition->version, need->version);
    return false;
}

static bool try_symbol(VariableLookup *lookup, uint32_t symbol) {
    Image *image = lookup->image;
    GElf_Sym entry = image_symbol(image, symbol);
    if (entry.st_shndx == SHN_UNDEF ||
        !text_equal(image_name(image, image->scratch, entry.st_name), lookup->variable->name) ||
        !has_wanted_version(lookup, symbol))
        return false;
    lookup->result =
        (LookupResult){true, GELF_ST_VISIBILITY(entry.st_other) == STV_PROTECTED, entry.st_size};
    return true;
}

/* The header has the counts of buckets, of unhashed symbols and of the Bloom filter's words. */
static void search_gnu_hash(VariableLookup *lookup, uint64_t table) {
    Image *image = lookup->image;
    uint32_t count = word_at(image, table, 0);
    uint32_t first = word_at(image, table, 1);
    uint64_t buckets = 4 + (uint64_t)word_at(image, table, 2) * (image->target.wide ? 2 : 1);
    uint32_t hash = (uint32_t)elf_gnu_hash(lookup->variable->name);
    uint32_t symbol = count ? word_at(image, table, buckets + hash % count) : 0;
    for (; symbol && symbol >= first && !image->damage; symbol++) {
        uint32_t entry = word_at(image, table, buckets + count + symbol - first);
        if (((entry | 1) == (hash | 1) && try_symbol(lookup, symbol)) || entry & 1)
            return;
    }
}

static void search_hash(VariableLookup *lookup, uint64_t table) {
    Image *image = lookup->image;
    uint32_t count = word_at(image, table, 0);
    uint32_t symbol =
        count ? word_at(image, table, 2 + elf_hash(lookup->variable->name) % count) : 0;
    /* A damaged chain may be a circle. */
    for (uint64_t left = image->size / sizeof(Elf32_Sym);
         symbol && left && !try_symbol(lookup, symbol); left--)
        symbol = word_at(image, table, 2 + (uint64_t)count + symbol);
}

LookupResult *lookup_symbols(Arena *arena, const char *path, const Binary *library,
                             ImportedVariables variables) {
    LookupResult *results = NEW_ARRAY(arena, LookupResult, variables.len);
    Arena scratch = {0};
    struct stat status = {0};
    int fd = file_open(path, &status, &(Error){.arena = &scratch});
    Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
    bool opened = fd >= 0 && image_load(&image);
    for (size_t i = 0; i < variables.len; i++) {
        VariableLookup lookup = {&image, library, &variables.at[i], {0}};
        if (opened && image_tag(&image, DT_GNU_HASH))
            search_gnu_hash(&lookup, image_tag(&image, DT_GNU_HASH));
        else if (opened && image_tag(&image, DT_HASH))
            search_hash(&lookup, image_tag(&image, DT_HASH));
        results[i] = lookup.result;
    }
    image_close(&image);
    if (fd >= 0)
        close(fd);
    arena_free(&scratch);
    return results;
}
