/* Reads the dynamic symbols, their versions and their relocations. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_DYNSYM_H
#define ASNEEDED_ELF_DYNSYM_H

#include "elf/relocations.h"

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

#endif
