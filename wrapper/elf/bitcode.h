/* The symbols of an LLVM bitcode object. */
#ifndef ASNEEDED_ELF_BITCODE_H
#define ASNEEDED_ELF_BITCODE_H

#include "elf/symbol.h"

enum { BITCODE_MAGIC_SIZE = 4 };

bool bitcode_has_magic(const char *bytes);

/* False, and no symbols, if it has no table of them that can be read. */
bool bitcode_read(Arena *arena, const char *bytes, size_t size, Symbols *symbols);

#endif
