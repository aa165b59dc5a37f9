/* Reads the tables that the dynamic section points to. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_TABLES_H
#define ASNEEDED_ELF_TABLES_H

#include "elf/binary.h"
#include "elf/image.h"

/* relocations.c: Reads the dynamic relocations. */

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

/* versions.c: Reads the symbol versions that a file defines and needs. */

/* The parts of an entry in DT_VERSYM. */
enum { VERSION_INDEX = 0x7fff, VERSION_OLD = 0x8000 };

/* Anything wrong is recorded in the image. */
Versions versions_read(Arena *arena, Image *image);

/* dynsym.c: Reads the dynamic symbols, their versions and their relocations. */

/* Call image_read_names first. Anything wrong is recorded in the image. */
const SymbolTable *dynsym_read(Arena *arena, Image *image, const Versions *versions,
                               RelocationTables relocations);

/* A GNU hash table, without its Bloom filter. */
typedef struct {
    const uint32_t *buckets, *hashes;
    uint32_t bucket_count;
    size_t first, end; /* the symbols that `hashes` covers */
} GnuHash;

/* Only for a file that has DT_GNU_HASH. The table is a small part of what dynsym_read reads. */
GnuHash dynsym_read_hash(Arena *arena, Image *image);

/* Whether a symbol has this symbol_hash. */
bool dynsym_has_hash(const GnuHash *table, uint32_t hash);

/* notes.c: Reads the notes that bear on loading. */

typedef struct {
    DlopenNotes dlopen;
    uint32_t x86_levels;  /* see Binary */
    bool indirect_access; /* likewise */
} Notes;

/* A damaged note does not make the file a damaged one. */
Notes notes_read(Arena *arena, Image *image);

/* flaws.c: What a loader would trip over in one file, whatever else it loads. */

/* The same pass over the relocations finds the variables that bear on loading. */
LoadFacts flaws_find(Arena *arena, Image *image, RelocationTables relocations,
                     const Versions *versions, bool is_library);

#endif
