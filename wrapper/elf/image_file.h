/* An Image that is opened by its path, with memory of its own. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_IMAGE_FILE_H
#define ASNEEDED_ELF_IMAGE_FILE_H

#include "elf/image.h"

typedef struct {
    Arena scratch;
    Image image;
} ImageFile;

/* The caller closes the file, whatever happens, and does not move it until then. */
bool image_file_open(ImageFile *file, const char *path);
bool image_file_load(ImageFile *file, const char *path); /* see image_load */
void image_file_close(ImageFile *file);

typedef struct {
    const Elf64_Rela *at;
    size_t len;
} Relocations;

/* Those of a 64-bit file: its PLT's, or the others. */
Relocations image_relocations(Image *image, bool of_plt);

#endif
