/* Reads the dynamic relocations. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_RELOCATIONS_H
#define ASNEEDED_ELF_RELOCATIONS_H

#include "elf/image.h"

typedef struct {
    uint64_t address;
    uint32_t symbol, type;
} Relocation;

/*
 * A table starts with the entries that DT_RELACOUNT counts as relative. They name no symbol, and in
 * a large library they are nearly all, so only the last few of them are here.
 */
typedef struct {
    char *entries; /* in this machine's byte order */
    size_t count, entry_size;
    uint64_t relative; /* how many of these are said to be relative, which may be more than all */
    bool wide;
    bool plt;
    /* For relocations_advance. */
    Elf_Type type;
    uint64_t address, passed, left;
} RelocationTable;

typedef struct {
    RelocationTable at[3];
    size_t len;
} RelocationTables;

/*
 * They lie in the image's `scratch`. Unless they are to be `whole`, a long table has only its first
 * entries: fresh memory for megabytes of them would cost more than the rest of a plain check.
 */
RelocationTables relocations_read(Image *image, bool whole);

/* Replaces a table's entries with the next ones. False if there are no more. */
bool relocations_advance(Image *image, RelocationTable *table);

static inline Relocation relocation_at(const RelocationTable *table, size_t index) {
    const char *entry = table->entries + index * table->entry_size;
    if (table->wide) {
        Elf64_Rel wide;
        memcpy(&wide, entry, sizeof wide);
        return (Relocation){wide.r_offset, (uint32_t)ELF64_R_SYM(wide.r_info),
                            (uint32_t)ELF64_R_TYPE(wide.r_info)};
    }
    Elf32_Rel narrow;
    memcpy(&narrow, entry, sizeof narrow);
    return (Relocation){narrow.r_offset, ELF32_R_SYM(narrow.r_info), ELF32_R_TYPE(narrow.r_info)};
}

#endif
