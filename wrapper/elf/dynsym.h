/* Reads the dynamic symbols, their versions and their relocations. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_DYNSYM_H
#define ASNEEDED_ELF_DYNSYM_H

#include "elf/image.h"

/* `names` is the whole dynamic string table. Anything wrong is recorded in the image. */
const SymbolTable *dynsym_read(Arena *arena, Image *image, Bytes names);

#endif
