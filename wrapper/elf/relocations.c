#include "elf/tables.h"

enum { RELATIVE_ENTRIES_READ = 32, ENTRIES_AT_ONCE = 1024 };

static uint64_t at_most(uint64_t value, uint64_t limit) {
    return value < limit ? value : limit;
}

RelocationTables relocations_read(Image *image, bool whole) {
    const struct {
        int64_t tag, size_tag;
        Elf_Type type;
        uint64_t relative;
    } kinds[] = {
        {DT_RELA, DT_RELASZ, ELF_T_RELA, image_tag(image, DT_RELACOUNT)},
        {DT_REL, DT_RELSZ, ELF_T_REL, image_tag(image, DT_RELCOUNT)},
        {DT_JMPREL, DT_PLTRELSZ, image_tag(image, DT_PLTREL) == DT_RELA ? ELF_T_RELA : ELF_T_REL,
         0},
    };
    RelocationTables tables = {0};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        uint64_t address = image_tag(image, kinds[i].tag);
        size_t entry_size = image_entry_size(image, kinds[i].type);
        uint64_t total = address ? image_tag(image, kinds[i].size_tag) / entry_size : 0;
        uint64_t skipped = at_most(kinds[i].relative, total);
        skipped -= at_most(skipped, RELATIVE_ENTRIES_READ);
        address += skipped * entry_size;
        uint64_t count = at_most(total - skipped, whole ? UINT64_MAX : ENTRIES_AT_ONCE);
        char *entries = count ? image_array(image, address, count, kinds[i].type) : NULL;
        if (entries)
            tables.at[tables.len++] = (RelocationTable){entries,
                                                        (size_t)count,
                                                        entry_size,
                                                        kinds[i].relative - skipped,
                                                        image->target.wide,
                                                        kinds[i].tag == DT_JMPREL,
                                                        kinds[i].type,
                                                        address,
                                                        0,
                                                        total - skipped - count};
    }
    return tables;
}

bool relocations_advance(Image *image, RelocationTable *table) {
    table->passed += table->count;
    table->relative -= at_most(table->relative, table->count);
    table->count = (size_t)at_most(table->left, table->count);
    table->left -= table->count;
    return table->count &&
           image_array_again(image, table->entries, table->address,
                             table->passed * table->entry_size, table->count, table->type);
}
