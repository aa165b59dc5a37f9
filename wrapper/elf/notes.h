/* Reads the notes that bear on loading. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_NOTES_H
#define ASNEEDED_ELF_NOTES_H

#include "elf/dlopen_note.h"
#include "elf/image.h"

typedef struct {
    DlopenNotes dlopen;
    uint32_t x86_levels;  /* see Binary */
    bool indirect_access; /* likewise */
} Notes;

/* A damaged note does not make the file a damaged one. */
Notes notes_read(Arena *arena, Image *image);

#endif
