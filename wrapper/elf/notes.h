/* Reads the notes that bear on loading. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_NOTES_H
#define ASNEEDED_ELF_NOTES_H

#include "elf/binary.h"
#include "elf/image.h"

/* Fills in `dlopen` and `x86_levels`. A damaged note does not make the file a damaged one. */
void notes_read(Arena *arena, Image *image, Binary *binary);

#endif
