/* The members and the symbol index of a static library, thin ones included. */
#ifndef ASNEEDED_ELF_ARCHIVE_H
#define ASNEEDED_ELF_ARCHIVE_H

#include "base/text.h"

#include <stdint.h>

enum { ARCHIVE_MAGIC_SIZE = 8 };

typedef struct {
    const char *name;
    const char *path; /* the file that holds its bytes: the archive, unless that is thin */
    uint64_t offset, size;
    uint64_t header_offset;
} ArchiveMember;

typedef struct {
    const char *name;
    size_t member;
} ArchiveSymbol;

typedef struct {
    VEC(ArchiveMember) members;
    VEC(ArchiveSymbol) index;
    bool whole; /* false if it was damaged, and the lists above may lack something */
} Archive;

bool archive_has_magic(const char *bytes);

/* With `index_only` it has no members, and the index's member numbers mean nothing. */
Archive archive_read(Arena *arena, const char *path, bool index_only);

#endif
