/*
 * Nearly every library has a DT_INIT and an init_array, because the compiler's start files bring
 * them: crti.o the function _init, which is the .init section, and crtbegin.o one entry in each
 * array. Only what goes beyond those is the library's own.
 */
#include "elf/analysis.h"
#include "elf/image.h"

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

typedef struct {
    int64_t array_size, function; /* tags */
    const char *section, *old_list;
} Phase;

/* Before GCC 4.7 the lists were .ctors and .dtors, with a mark at each end. */
static const Phase starting = {DT_INIT_ARRAYSZ, DT_INIT, ".init", ".ctors"};
static const Phase ending = {DT_FINI_ARRAYSZ, DT_FINI, ".fini", ".dtors"};

static bool runs_own_code(const Image *image, const SymbolTable *symbols, const Phase *phase) {
    uint64_t entry = image->target.wide ? 8 : 4;
    /* In a fixed-address program, crtbegin's destructor does not call __cxa_finalize. */
    uint64_t borrowed = image->header.e_type == ET_EXEC || has_crtbegin(symbols) ? entry : 0;
    return image_tag(image, phase->array_size) > borrowed ||
           is_redirected(image, phase->function, phase->section) ||
           section_named(image, phase->old_list).sh_size > 2 * entry;
}

OwnCode constructors_read(const char *path, const SymbolTable *symbols) {
    OwnCode code = {true, true};
    ImageFile file;
    if (image_file_open(&file, path))
        code = (OwnCode){runs_own_code(&file.image, symbols, &starting),
                         runs_own_code(&file.image, symbols, &ending)};
    image_file_close(&file);
    return code;
}
