/* The inputs of a link: object files, LLVM bitcode and static libraries. */
#ifndef ASNEEDED_ELF_OBJECT_FILE_H
#define ASNEEDED_ELF_OBJECT_FILE_H

#include "base/text.h"
#include "elf/symbol.h"

#include <stdint.h>

/* object_file.c: What a linker reads from an object file or an archive member. */

typedef enum {
    CODE_NONE, /* not an object file */
    CODE_NATIVE,
    CODE_GCC_FAT, /* machine code, and GCC's LTO bytecode beside it */
    CODE_GCC_SLIM,
    CODE_BITCODE, /* LLVM's */
} CodeKind;

/* Its numbers are mostly those of the release, but GCC 10 writes 9. */
typedef struct {
    int major, minor;
} LtoFormat;

typedef struct {
    CodeKind code;
    LtoFormat gcc_format; /* zero before GCC 10, which does not say */
    bool linked;          /* a program or shared library */
    bool has_symbols;     /* false for a stripped file, and where they could not be read */
    Symbols symbols;      /* the global ones; in a linked file, also those that were made local */
} ObjectFile;

bool object_file_has_lto(const ObjectFile *object);

/* `path` may also be a linked file, whose .symtab is then read. */
ObjectFile object_file_read(Arena *arena, const char *path);

/* The same for `size` bytes at `offset`. */
ObjectFile object_file_read_part(Arena *arena, const char *path, uint64_t offset, uint64_t size);

/* bitcode.c: The symbols of an LLVM bitcode object. */

enum { BITCODE_MAGIC_SIZE = 4 };

bool bitcode_has_magic(const char *bytes);

/* False, and no symbols, if it has no table of them that can be read. */
bool bitcode_read(Arena *arena, const char *bytes, size_t size, Symbols *symbols);

/* archive.c: The members and the symbol index of a static library, thin ones included. */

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
