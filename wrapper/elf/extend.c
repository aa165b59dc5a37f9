#include "elf/edit.h"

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
        if (extension->exported)
            entry.st_other &= (unsigned char)~ELF64_ST_VISIBILITY(0xff);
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
    EACH (contents, extension->contents)
        if (!append(arena, section_named(elf, contents->section), ELF_T_BYTE, contents->bytes.data,
                    contents->bytes.len))
            return FAIL(error, "it has no section %s", contents->section);
    return add_symbols(arena, elf, extension) ||
           FAIL(error, "it has no symbol %s", extension->model);
}

static bool rename_definitions(Arena *arena, Elf *elf, const char *prefix, Strings *names,
                               Error *error) {
    Elf_Scn *table = section_named(elf, ".symtab");
    const Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
    if (!data)
        return FAIL(error, "it has no symbols");
    const Elf64_Shdr *header = elf64_getshdr(table);
    Elf_Scn *strings = elf_getscn(elf, header->sh_link);
    Buffer text = {.arena = arena};
    for (size_t i = header->sh_info; i < data->d_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym *symbol = (Elf64_Sym *)data->d_buf + i;
        const char *name = elf_strptr(elf, header->sh_link, symbol->st_name);
        if (!name || symbol->st_shndx == SHN_UNDEF)
            continue;
        symbol->st_name = (Elf64_Word)(elf64_getshdr(strings)->sh_size + text.len);
        symbol->st_other =
            (symbol->st_other & (unsigned char)~ELF64_ST_VISIBILITY(0xff)) | STV_HIDDEN;
        buffer_format(&text, "%s%zu", prefix, names->len);
        buffer_char(&text, 0);
        PUSH(arena, names, text_copy(arena, name));
    }
    return !text.len || append(arena, strings, ELF_T_BYTE, text.data, text.len) ||
           FAIL(error, "%s", elf_errmsg(-1));
}

typedef struct {
    int fd;
    Elf *elf;
} Opened;

static bool begin_editing(const char *path, Opened *file, Error *error) {
    file->fd = open(path, O_RDWR | O_CLOEXEC);
    if (file->fd < 0)
        return FAIL(error, "%s", strerror(errno));
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_RDWR, NULL);
    /* Sections are about to move, so they are read while they are where their headers say. */
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        elf_getdata(section, NULL);
    return true;
}

static bool end_editing(const Opened *file, bool edited, Error *error) {
    elf_flagelf(file->elf, ELF_C_SET, ELF_F_DIRTY);
    bool written =
        edited && (elf_update(file->elf, ELF_C_WRITE) >= 0 || FAIL(error, "%s", elf_errmsg(-1)));
    elf_end(file->elf);
    close(file->fd);
    return written;
}

bool extend_object(Arena *arena, const char *path, const Extension *extension, Error *error) {
    Opened file;
    return begin_editing(path, &file, error) &&
           end_editing(&file, extend(arena, file.elf, extension, error), error);
}

bool extend_by_renaming(Arena *arena, const char *path, const char *prefix, Strings *names,
                        Error *error) {
    Opened file;
    return begin_editing(path, &file, error) &&
           end_editing(&file, rename_definitions(arena, file.elf, prefix, names, error), error);
}
