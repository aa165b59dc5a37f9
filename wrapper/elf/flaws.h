/* What a loader would trip over in one file, whatever else it loads. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_FLAWS_H
#define ASNEEDED_ELF_FLAWS_H

#include "elf/load_facts.h"
#include "elf/relocations.h"

/* The same pass over the relocations finds the variables that bear on loading. */
LoadFacts flaws_find(Arena *arena, Image *image, RelocationTables relocations,
                     const Versions *versions, bool is_library);

#endif
