/* Reads the dynamic symbols, their versions and their relocations. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_DYNSYM_H
#define ASNEEDED_ELF_DYNSYM_H

#include "elf/relocations.h"

/* Call image_read_names first. Anything wrong is recorded in the image. */
const SymbolTable *dynsym_read(Arena *arena, Image *image, const Versions *versions,
                               RelocationTables relocations);

#endif
