/* What a linker reads from an object file or an archive member. */
#ifndef ASNEEDED_ELF_OBJECT_FILE_H
#define ASNEEDED_ELF_OBJECT_FILE_H

#include "elf/symbol.h"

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

#endif
