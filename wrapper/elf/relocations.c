#include "elf/relocations.h"

enum { RELATIVE_ENTRIES_READ = 32 };

static void add_table(Image *image, RelocationTables *tables, int64_t tag, int64_t size_tag,
                      Elf_Type type, uint64_t relative) {
    uint64_t address = image_tag(image, tag);
    size_t entry_size = image_entry_size(image, type);
    uint64_t count = address ? image_tag(image, size_tag) / entry_size : 0;
    uint64_t skipped = relative < count ? relative : count;
    skipped -= skipped < RELATIVE_ENTRIES_READ ? skipped : RELATIVE_ENTRIES_READ;
    const char *entries =
        count ? image_array(image, address + skipped * entry_size, count - skipped, type) : NULL;
    if (entries)
        tables->at[tables->len++] = (RelocationTable){entries,
                                                      (size_t)(count - skipped),
                                                      entry_size,
                                                      relative - skipped,
                                                      image->target.wide,
                                                      tag == DT_JMPREL};
}

RelocationTables relocations_read(Image *image) {
    RelocationTables tables = {0};
    add_table(image, &tables, DT_RELA, DT_RELASZ, ELF_T_RELA, image_tag(image, DT_RELACOUNT));
    add_table(image, &tables, DT_REL, DT_RELSZ, ELF_T_REL, image_tag(image, DT_RELCOUNT));
    add_table(image, &tables, DT_JMPREL, DT_PLTRELSZ,
              image_tag(image, DT_PLTREL) == DT_RELA ? ELF_T_RELA : ELF_T_REL, 0);
    return tables;
}
