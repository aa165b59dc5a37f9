#include "elf/object_file.h"

#include "elf/image.h"
#include "os/file.h"

#include <unistd.h>

bool object_file_has_lto(const ObjectFile *object) {
    return object->code != CODE_NONE && object->code != CODE_NATIVE;
}

static void add_symbol(Arena *arena, ObjectFile *object, const char *name, uint32_t flags) {
    /* .symver and some linkers write name@VERSION. */
    PUSH(arena, &object->symbols, symbol_named(text_slice(arena, name, strcspn(name, "@")), flags));
}

static void read_symtab(Arena *arena, Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
                        ObjectFile *object) {
    GElf_Ehdr file;
    bool linked = gelf_getehdr(elf, &file) && file.e_type != ET_REL;
    Elf_Data *data = elf_getdata(section, NULL);
    object->linked = linked;
    object->has_symbols = data != NULL;
    size_t first = linked ? 0 : header->sh_info;
    size_t end = data ? data->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
    /* A list that grows step by step would take three times the memory. */
    if (first < end && !object->symbols.len)
        object->symbols = (Symbols){NEW_ARRAY(arena, Symbol, end - first), 0, end - first};
    GElf_Sym entry;
    for (int i = (int)first; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header->sh_link, entry.st_name);
        if (text_equal(name, "__gnu_lto_slim") && !linked)
            object->code = CODE_GCC_SLIM;
        else if (name && *name && GELF_ST_TYPE(entry.st_info) != STT_FILE)
            add_symbol(arena, object, name, image_symbol_flags(&entry));
    }
}

/* Each entry is a name, a comdat name, a kind, a visibility, an 8-byte size and a 4-byte slot. */
static void read_gcc_symtab(Arena *arena, const Elf_Data *data, ObjectFile *object) {
    enum { FIXED_PART = 14, FIRST_HIDDEN_VISIBILITY = 2 };
    static const uint32_t kinds[] = {SYMBOL_DEFINED, SYMBOL_DEFINED | SYMBOL_WEAK, 0, SYMBOL_WEAK,
                                     SYMBOL_COMMON};
    const char *end = (const char *)data->d_buf + data->d_size;
    for (const char *name = data->d_buf; name < end;) {
        const char *comdat = memchr(name, 0, (size_t)(end - name));
        const char *last = comdat ? memchr(comdat + 1, 0, (size_t)(end - comdat - 1)) : NULL;
        if (!last || end - last <= FIXED_PART || (unsigned char)last[1] >= COUNT(kinds)) {
            object->has_symbols = false;
            return;
        }
        add_symbol(arena, object, name,
                   kinds[(unsigned char)last[1]] |
                       (last[2] >= FIRST_HIDDEN_VISIBILITY ? SYMBOL_HIDDEN : 0));
        name = last + 1 + FIXED_PART;
    }
}

static void read_gcc_section(Arena *arena, Elf_Scn *section, const char *part, ObjectFile *object) {
    bool is_header = text_after(part, ".lto.");
    if (object->code == CODE_NATIVE)
        object->code = CODE_GCC_FAT;
    if (!is_header && !text_after(part, ".symtab"))
        return;
    const Elf_Data *data = elf_rawdata(section, NULL);
    const unsigned char *bytes = data ? data->d_buf : NULL;
    if (bytes && !is_header) {
        read_gcc_symtab(arena, data, object);
    } else if (bytes && data->d_size > 4) {
        /* Each has two bytes in the compiler's own byte order, of which one is zero. */
        object->gcc_format = (LtoFormat){bytes[0] | bytes[1], bytes[2] | bytes[3]};
        if (bytes[4])
            object->code = CODE_GCC_SLIM;
    }
}

/* Ends `elf`, which may be NULL. */
static ObjectFile read_elf(Arena *arena, Elf *elf) {
    ObjectFile object = {0};
    size_t names = 0;
    if (elf && elf_kind(elf) == ELF_K_ELF && elf_getshdrstrndx(elf, &names) == 0)
        object.code = CODE_NATIVE;
    for (Elf_Scn *section = NULL; object.code && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            break;
        bool unloaded = header.sh_type == SHT_PROGBITS && !(header.sh_flags & SHF_ALLOC);
        const char *name = unloaded ? elf_strptr(elf, names, header.sh_name) : NULL;
        const char *part = name ? text_after(name, ".gnu.lto_") : NULL;
        if (part)
            read_gcc_section(arena, section, part, &object);
        else if (header.sh_type == SHT_SYMTAB)
            read_symtab(arena, elf, section, &header, &object);
    }
    elf_end(elf);
    return object;
}

static ObjectFile read_in_memory(Arena *arena, int fd, uint64_t offset, size_t size) {
    Arena scratch = {0};
    char *bytes = arena_bytes(&scratch, size);
    ObjectFile object = {0};
    bool whole = file_read_at(fd, bytes, size, offset);
    if (whole && size >= BITCODE_MAGIC_SIZE && bitcode_has_magic(bytes)) {
        object.code = CODE_BITCODE;
        object.has_symbols = bitcode_read(arena, bytes, size, &object.symbols);
    } else if (whole) {
        object = read_elf(arena, elf_memory(bytes, size));
    }
    arena_free(&scratch);
    return object;
}

ObjectFile object_file_read_part(Arena *arena, const char *path, uint64_t offset, uint64_t size) {
    /* Up to this size one read costs less than the several that libelf would make. */
    enum { SMALL_FILE = 32768 };
    struct stat status;
    int fd = file_open(path, &status, &(Error){.arena = arena});
    if (fd < 0)
        return (ObjectFile){0};
    elf_version(EV_CURRENT);
    uint64_t left = offset < (uint64_t)status.st_size ? (uint64_t)status.st_size - offset : 0;
    size = size < left ? size : left;
    char magic[BITCODE_MAGIC_SIZE];
    bool piecemeal = offset == 0 && size > SMALL_FILE && file_read_at(fd, magic, sizeof magic, 0) &&
                     !bitcode_has_magic(magic);
    ObjectFile object = piecemeal ? read_elf(arena, elf_begin(fd, ELF_C_READ, NULL))
                                  : read_in_memory(arena, fd, offset, (size_t)size);
    close(fd);
    return object;
}

ObjectFile object_file_read(Arena *arena, const char *path) {
    return object_file_read_part(arena, path, 0, UINT64_MAX);
}
