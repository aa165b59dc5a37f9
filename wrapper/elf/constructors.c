/*
 * Nearly every library has a DT_INIT and an init_array, because the compiler's start files bring
 * them: crti.o the function _init, which is the .init section, and crtbegin.o one entry in each
 * array. Only what goes beyond those is the library's own.
 */
#include "elf/constructors.h"

#include "elf/image.h"
#include "os/file.h"

#include <unistd.h>

/* Its destructor calls __cxa_finalize, which nothing else does. */
static bool has_crtbegin(const SymbolTable *symbols) {
    EACH (reference, symbols->references)
        if (symbol_is_import(*reference) && text_equal((*reference)->name, "__cxa_finalize"))
            return true;
    return false;
}

/* Zeroed if there is none. */
static GElf_Shdr section_named(const Image *image, const char *name) {
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, &header) &&
            text_equal(elf_strptr(image->elf, names, header.sh_name), name))
            return header;
    return (GElf_Shdr){0};
}

/* "-Wl,-init,setup" makes the tag point elsewhere. */
static bool is_redirected(const Image *image, int64_t tag, const char *section) {
    return image_tag(image, tag) && image_tag(image, tag) != section_named(image, section).sh_addr;
}

static bool runs_own_code(const Image *image, bool crtbegin) {
    uint64_t entry = image->target.wide ? 8 : 4;
    uint64_t borrowed = crtbegin ? entry : 0;
    /* Before GCC 4.7 the lists were .ctors and .dtors, with a mark at each end. */
    return image_tag(image, DT_INIT_ARRAYSZ) > borrowed ||
           image_tag(image, DT_FINI_ARRAYSZ) > borrowed || is_redirected(image, DT_INIT, ".init") ||
           is_redirected(image, DT_FINI, ".fini") ||
           section_named(image, ".ctors").sh_size > 2 * entry ||
           section_named(image, ".dtors").sh_size > 2 * entry;
}

bool constructors_present(const char *path, const SymbolTable *symbols) {
    Arena scratch = {0};
    struct stat status;
    bool present = true;
    int fd = file_open(path, &status, &(Error){.arena = &scratch});
    if (fd >= 0) {
        Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
        present = !image_open(&image) || runs_own_code(&image, has_crtbegin(symbols));
        image_close(&image);
        close(fd);
    }
    arena_free(&scratch);
    return present;
}
