/* What a loader would trip over in one file, whatever else it loads. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_FLAWS_H
#define ASNEEDED_ELF_FLAWS_H

#include "elf/binary.h"
#include "elf/relocations.h"

/*
 * Fills in `flaws`, and from the same pass over the relocations the variables that bear on loading.
 * The binary has its kind and its versions already.
 */
void flaws_find(Arena *arena, Image *image, RelocationTables relocations, Binary *binary);

#endif
