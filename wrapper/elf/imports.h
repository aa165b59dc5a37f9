/* What decides whether a file's imports can be bound after it has been loaded. */
#ifndef ASNEEDED_ELF_IMPORTS_H
#define ASNEEDED_ELF_IMPORTS_H

#include "base/text.h"
#include "elf/target.h"

typedef struct {
    uint32_t absolute, copy, got, jump_slot, relative;
} RelocationTypes;

/* Zeroed for a machine on which no library can be deferred. */
RelocationTypes imports_relocation_types(Target target);

/* The dynamic symbols that a text relocation names, or a relocation of any other type than those.
 */
Indexes imports_with_odd_relocations(Arena *arena, const char *path);

typedef struct {
    uint64_t size;
    bool read_only; /* once the library has been relocated */
} DataSymbol;

/* The dynamic symbol with this index. Zeroed if the file cannot be read. */
DataSymbol imports_variable(const char *path, size_t symbol);

#endif
