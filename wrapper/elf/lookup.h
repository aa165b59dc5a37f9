/* Looks a few names up through a file's hash table, where reading all its symbols would be slow. */
#ifndef ASNEEDED_ELF_LOOKUP_H
#define ASNEEDED_ELF_LOOKUP_H

#include "elf/binary.h"

typedef struct {
    bool defined;
    bool is_protected; /* STV_PROTECTED */
    uint64_t size;
} LookupResult;

/* How `library`, which is at `path`, defines each of the names. */
LookupResult *lookup_symbols(Arena *arena, const char *path, const Binary *library,
                             ImportedVariables variables);

#endif
