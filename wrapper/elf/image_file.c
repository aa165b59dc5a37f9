#include "elf/image_file.h"

#include "os/file.h"

#include <unistd.h>

static bool open_file(ImageFile *file, const char *path) {
    *file = (ImageFile){.image.scratch = &file->scratch};
    struct stat status = {0};
    file->image.fd = file_open(path, &status, &(Error){.arena = &file->scratch});
    file->image.size = (uint64_t)status.st_size;
    return file->image.fd >= 0;
}

bool image_file_open(ImageFile *file, const char *path) {
    return open_file(file, path) && image_open(&file->image);
}

bool image_file_load(ImageFile *file, const char *path) {
    return open_file(file, path) && image_load(&file->image);
}

void image_file_close(ImageFile *file) {
    image_close(&file->image);
    if (file->image.fd >= 0)
        close(file->image.fd);
    arena_free(&file->scratch);
}

Relocations image_relocations(Image *image, bool of_plt) {
    uint64_t size = image->target.wide ? image_tag(image, of_plt ? DT_PLTRELSZ : DT_RELASZ) : 0;
    uint64_t address = image_tag(image, of_plt ? DT_JMPREL : DT_RELA);
    const Elf_Data *table = size ? image_table(image, address, size, ELF_T_RELA) : NULL;
    return table ? (Relocations){table->d_buf, table->d_size / sizeof(Elf64_Rela)}
                 : (Relocations){0};
}
