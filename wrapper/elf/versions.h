/* Reads the symbol versions that a file defines and needs. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_VERSIONS_H
#define ASNEEDED_ELF_VERSIONS_H

#include "elf/image.h"

/* The parts of an entry in DT_VERSYM. */
enum { VERSION_INDEX = 0x7fff, VERSION_OLD = 0x8000 };

/* Anything wrong is recorded in the image. */
Versions versions_read(Arena *arena, Image *image);

#endif
