/* Looks a few names up through a file's hash table, where reading all its symbols would be slow. */
#ifndef ASNEEDED_ELF_LOOKUP_H
#define ASNEEDED_ELF_LOOKUP_H

#include "elf/binary.h"

#define LOOKUP_UNDEFINED UINT64_MAX

/* The size that `library`, which is at `path`, gives each of the variables, or LOOKUP_UNDEFINED. */
uint64_t *lookup_sizes(Arena *arena, const char *path, const Binary *library,
                       ImportedVariables variables);

#endif
