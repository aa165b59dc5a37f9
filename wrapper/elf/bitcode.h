/* The symbols of an LLVM bitcode object. */
#ifndef ASNEEDED_ELF_BITCODE_H
#define ASNEEDED_ELF_BITCODE_H

#include "elf/object_file.h"

enum { BITCODE_MAGIC_SIZE = 4 };

bool bitcode_has_magic(const char *bytes);
ObjectFile bitcode_read(Arena *arena, const char *bytes, size_t size);

#endif
