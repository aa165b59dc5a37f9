#include "elf/extend.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <unistd.h>

static Elf_Scn *section_named(Elf *elf, const char *name) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header && text_equal(elf_strptr(elf, names, header->sh_name), name))
            return section;
    }
    return NULL;
}

static bool append(Arena *arena, Elf_Scn *section, Elf_Type type, const void *bytes, size_t size) {
    Elf_Data *data = section ? elf_newdata(section) : NULL;
    if (data)
        *data = (Elf_Data){memcpy(arena_bytes(arena, size), bytes, size), type, EV_CURRENT, size,
                           .d_align = 1};
    return data != NULL;
}

static const Elf64_Sym *symbol_in(Elf *elf, Elf_Scn *table, const char *name) {
    const Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
    for (size_t i = 0; data && i < data->d_size / sizeof(Elf64_Sym); i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)data->d_buf + i;
        if (text_equal(elf_strptr(elf, elf64_getshdr(table)->sh_link, symbol->st_name), name))
            return symbol;
    }
    return NULL;
}

/* Global symbols come last, so more of them move no index that a relocation holds. */
static bool add_symbols(Arena *arena, Elf *elf, const Extension *extension) {
    Elf_Scn *table = section_named(elf, ".symtab");
    const Elf64_Sym *model = symbol_in(elf, table, extension->model);
    if (!model)
        return false;
    Elf_Scn *names = elf_getscn(elf, elf64_getshdr(table)->sh_link);
    Buffer text = {.arena = arena};
    VEC(Elf64_Sym) entries = {0};
    EACH (symbol, extension->symbols) {
        Elf64_Sym entry = *model;
        entry.st_name = (Elf64_Word)(elf64_getshdr(names)->sh_size + text.len);
        entry.st_value += symbol->place * model->st_size;
        PUSH(arena, &entries, entry);
        buffer_bytes(&text, symbol->name, strlen(symbol->name) + 1);
    }
    return !entries.len ||
           (append(arena, table, ELF_T_SYM, entries.at, entries.len * sizeof *entries.at) &&
            append(arena, names, ELF_T_BYTE, text.data, text.len));
}

static bool extend(Arena *arena, Elf *elf, const Extension *extension, Error *error) {
    const Elf64_Ehdr *header = elf ? elf64_getehdr(elf) : NULL;
    if (!header || header->e_type != ET_REL ||
        !target_equal(extension->target,
                      (Target){header->e_machine, true, header->e_ident[EI_DATA] == ELFDATA2MSB}))
        return FAIL(error, "it is not an object file for the output's machine");
    /* Sections are about to move, so they are read while they are where their headers say. */
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        elf_getdata(section, NULL);
    EACH (contents, extension->contents)
        if (!append(arena, section_named(elf, contents->section), ELF_T_BYTE, contents->bytes.data,
                    contents->bytes.len))
            return FAIL(error, "it has no section %s", contents->section);
    if (!add_symbols(arena, elf, extension))
        return FAIL(error, "it has no symbol %s", extension->model);
    elf_flagelf(elf, ELF_C_SET, ELF_F_DIRTY);
    return elf_update(elf, ELF_C_WRITE) >= 0 || FAIL(error, "%s", elf_errmsg(-1));
}

bool extend_object(Arena *arena, const char *path, const Extension *extension, Error *error) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, "%s", strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_RDWR, NULL);
    bool extended = extend(arena, elf, extension, error);
    elf_end(elf);
    close(fd);
    return extended;
}
