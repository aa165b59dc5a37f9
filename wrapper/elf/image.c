#include "elf/image.h"

#include "os/file.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

enum { LARGEST_TABLE = 1 << 30, NAMES_WINDOW = 2048 };

/* A read of so many bytes costs little more than one of a few. */
enum { HEAD_SIZE = 2048, BLOCK_SIZE = 4096 };

/* A block starts early: the names of versions lie before the versions, and are read after them. */
enum { BLOCK_LEAD = 1536 };

static const char truncated[] = "it is shorter than its headers say";

bool image_damaged(Image *image, const char *damage) {
    /* libelf fails in the same way for want of memory. */
    if (errno == ENOMEM)
        arena_exhausted();
    if (!image->damage)
        image->damage = damage;
    return false;
}

static bool fits(const Image *image, uint64_t offset, uint64_t size) {
    return offset <= image->size && size <= image->size - offset;
}

static bool fill(Image *image, ImageBlock *block, uint64_t start, size_t size) {
    block->bytes = block->bytes ? block->bytes : arena_bytes(image->scratch, size);
    size = image->size - start < size ? (size_t)(image->size - start) : size;
    block->start = start;
    block->len = file_read_at(image->fd, block->bytes, size, start) ? size : 0;
    return block->len == size;
}

static bool holds(const ImageBlock *block, uint64_t offset, size_t size) {
    return block->bytes && offset >= block->start && offset + size <= block->start + block->len;
}

bool image_read(Image *image, void *bytes, uint64_t offset, size_t size) {
    if (!fits(image, offset, size))
        return false;
    ImageBlock *block = offset + size <= HEAD_SIZE ? &image->head : &image->recent;
    if (!holds(block, offset, size)) {
        if (size > BLOCK_SIZE - BLOCK_LEAD)
            return file_read_at(image->fd, bytes, size, offset);
        uint64_t start = offset > BLOCK_LEAD ? offset - BLOCK_LEAD : 0;
        if (!(block == &image->head ? fill(image, block, 0, HEAD_SIZE)
                                    : fill(image, block, start, BLOCK_SIZE)))
            return false;
    }
    memcpy(bytes, block->bytes + (offset - block->start), size);
    return true;
}

size_t image_entry_size(const Image *image, Elf_Type type) {
    return (image->target.wide ? elf64_fsize : elf32_fsize)(type, 1, EV_CURRENT);
}

static bool read_entries(Image *image, void *entries, uint64_t offset, size_t size, Elf_Type type) {
    Elf_Data data = {entries, type, EV_CURRENT, .d_size = size};
    unsigned order = image->target.big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    /* Nothing else that is read lies near the dynamic section. */
    return (type == ELF_T_DYN ? file_read_at(image->fd, entries, size, offset)
                              : image_read(image, entries, offset, size)) &&
           (image->target.wide ? elf64_xlatetom : elf32_xlatetom)(&data, &data, order);
}

/* NULL if the file has no such array, which is not damage yet. */
static void *read_array(Image *image, uint64_t offset, uint64_t count, Elf_Type type) {
    uint64_t size = count <= LARGEST_TABLE ? count * image_entry_size(image, type) : UINT64_MAX;
    if (size > LARGEST_TABLE || !fits(image, offset, size))
        return NULL;
    void *entries = arena_bytes(image->scratch, (size_t)size);
    return read_entries(image, entries, offset, (size_t)size, type) ? entries : NULL;
}

static bool read_header(Image *image) {
    unsigned char ident[EI_NIDENT];
    if (!image_read(image, ident, 0, sizeof ident) || memcmp(ident, ELFMAG, SELFMAG) != 0 ||
        (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
        (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB) ||
        ident[EI_VERSION] != EV_CURRENT)
        return false;
    image->target = (Target){0, ident[EI_CLASS] == ELFCLASS64, ident[EI_DATA] == ELFDATA2MSB};
    const void *entry = read_array(image, 0, 1, ELF_T_EHDR);
    if (!entry)
        return false;
    const Elf32_Ehdr *narrow = entry;
    image->header = image->target.wide ? *(const Elf64_Ehdr *)entry
                                       : (GElf_Ehdr){{0},
                                                     narrow->e_type,
                                                     narrow->e_machine,
                                                     narrow->e_version,
                                                     narrow->e_entry,
                                                     narrow->e_phoff,
                                                     narrow->e_shoff,
                                                     narrow->e_flags,
                                                     narrow->e_ehsize,
                                                     narrow->e_phentsize,
                                                     narrow->e_phnum,
                                                     narrow->e_shentsize,
                                                     narrow->e_shnum,
                                                     narrow->e_shstrndx};
    memcpy(image->header.e_ident, ident, sizeof ident);
    image->target.machine = image->header.e_machine;
    return true;
}

static bool read_segments(Image *image) {
    size_t count = image->header.e_phnum;
    const void *entries = read_array(image, image->header.e_phoff, count, ELF_T_PHDR);
    if (!entries)
        return image_damaged(image, "its program headers cannot be read");
    for (size_t i = 0; i < count; i++) {
        const Elf32_Phdr *narrow = (const Elf32_Phdr *)entries + i;
        PUSH(image->scratch, &image->segments,
             image->target.wide ? ((const Elf64_Phdr *)entries)[i]
                                : (GElf_Phdr){narrow->p_type, narrow->p_flags, narrow->p_offset,
                                              narrow->p_vaddr, narrow->p_paddr, narrow->p_filesz,
                                              narrow->p_memsz, narrow->p_align});
    }
    return true;
}

static bool begin(Image *image) {
    if (!image->elf)
        image->elf = elf_begin(image->fd, ELF_C_READ, NULL);
    return image->elf;
}

/* Separate debug information keeps its original's program headers, but not what they point to. */
static bool is_debug_file(Image *image) {
    bool emptied = false;
    for (Elf_Scn *section = NULL; begin(image) && (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_DYNAMIC)
            return false;
        emptied = emptied || (header.sh_type == SHT_NOBITS && header.sh_flags & SHF_EXECINSTR);
    }
    return emptied;
}

static bool read_dynamic(Image *image) {
    EACH (segment, image->segments)
        if (segment->p_type == PT_LOAD && segment->p_filesz &&
            !fits(image, segment->p_offset, segment->p_filesz))
            return image_damaged(image, truncated);
    const GElf_Phdr *segment = image_segment(image, PT_DYNAMIC);
    if (!segment)
        return true;
    uint64_t count = segment->p_filesz / image_entry_size(image, ELF_T_DYN);
    const void *entries = image_array(image, segment->p_vaddr, count, ELF_T_DYN);
    for (size_t i = 0; entries && i < count; i++) {
        const Elf32_Dyn *narrow = (const Elf32_Dyn *)entries + i;
        GElf_Dyn entry = image->target.wide ? ((const Elf64_Dyn *)entries)[i]
                                            : (GElf_Dyn){narrow->d_tag, {narrow->d_un.d_val}};
        if (entry.d_tag == DT_NULL)
            return image_tag(image, DT_STRTAB) ||
                   image_damaged(image, "its dynamic section names no string table");
        PUSH(image->scratch, &image->dynamic, entry);
    }
    return image_damaged(image, "its dynamic section has no end");
}

bool image_load(Image *image) {
    elf_version(EV_CURRENT);
    const GElf_Ehdr *header = &image->header;
    if (!read_header(image))
        return image_damaged(image, "its header cannot be read");
    /* libelf opens a truncated file without complaint, and reports no sections. */
    if (header->e_shnum &&
        !fits(image, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize))
        return image_damaged(image, truncated);
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return true;
    if (!read_segments(image))
        return false;
    if (!image_segment(image, PT_LOAD))
        return image_damaged(image, "it has no segment to load");
    if (!read_dynamic(image) && is_debug_file(image)) {
        image->damage = NULL;
        image->dynamic.len = 0;
    }
    return !image->damage;
}

bool image_open(Image *image) {
    return image_load(image) && (begin(image) || image_damaged(image, "its header cannot be read"));
}

void image_close(Image *image) {
    elf_end(image->elf);
}

const GElf_Phdr *image_segment(const Image *image, uint32_t type) {
    EACH (segment, image->segments)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

uint64_t image_tag(const Image *image, int64_t tag) {
    for (size_t i = image->dynamic.len; i-- > 0;)
        if (image->dynamic.at[i].d_tag == tag)
            return image->dynamic.at[i].d_un.d_val;
    return 0;
}

static const GElf_Phdr *segment_at(const Image *image, uint64_t address) {
    EACH (segment, image->segments)
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address - segment->p_vaddr < segment->p_filesz)
            return segment;
    return NULL;
}

uint64_t image_extent(const Image *image, uint64_t address) {
    const GElf_Phdr *segment = segment_at(image, address);
    return segment ? segment->p_filesz - (address - segment->p_vaddr) : 0;
}

static bool locate(Image *image, uint64_t address, uint64_t size, uint64_t *offset) {
    const GElf_Phdr *segment = segment_at(image, address);
    if (!segment)
        return image_damaged(image, "one of its tables lies outside the file");
    *offset = segment->p_offset + (address - segment->p_vaddr);
    /* patchelf may leave a table that runs on into the next segment, so only the file bounds it. */
    return (size <= LARGEST_TABLE && fits(image, *offset, size)) ||
           image_damaged(image, "one of its tables runs past the end of the file");
}

void *image_array(Image *image, uint64_t address, uint64_t count, Elf_Type type) {
    uint64_t offset = 0;
    uint64_t size = count <= LARGEST_TABLE ? count * image_entry_size(image, type) : UINT64_MAX;
    void *entries =
        locate(image, address, size, &offset) ? read_array(image, offset, count, type) : NULL;
    if (!entries)
        image_damaged(image, truncated);
    return entries;
}

bool image_array_again(Image *image, void *entries, uint64_t address, uint64_t skip, size_t count,
                       Elf_Type type) {
    uint64_t offset = 0;
    size_t size = count * image_entry_size(image, type);
    return locate(image, address, skip + size, &offset) &&
           (read_entries(image, entries, offset + skip, size, type) ||
            image_damaged(image, truncated));
}

Elf_Data *image_table(Image *image, uint64_t address, uint64_t size, Elf_Type type) {
    uint64_t offset = 0;
    if (!locate(image, address, size, &offset))
        return NULL;
    Elf_Data *table = elf_getdata_rawchunk(image->elf, (int64_t)offset, (size_t)size, type);
    if (!table)
        image_damaged(image, truncated);
    return table;
}

const char *image_file_bytes(Image *image, Arena *arena, uint64_t offset, uint64_t size) {
    if (size > LARGEST_TABLE || !fits(image, offset, size))
        return NULL;
    char *bytes = arena_bytes(arena, (size_t)size + 1);
    bytes[size] = '\0';
    return image_read(image, bytes, offset, (size_t)size) ? bytes : NULL;
}

const char *image_bytes(Image *image, Arena *arena, uint64_t address, uint64_t skip,
                        uint64_t size) {
    uint64_t offset = 0;
    if (!locate(image, address, skip + size, &offset))
        return NULL;
    const char *bytes = image_file_bytes(image, arena, offset + skip, size);
    if (!bytes)
        image_damaged(image, truncated);
    return bytes;
}

uint16_t image_half(const Image *image, const char *bytes) {
    uint16_t half = 0;
    memcpy(&half, bytes, sizeof half);
    return image->target.big_endian ? be16toh(half) : le16toh(half);
}

uint32_t image_word(const Image *image, const char *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return image->target.big_endian ? be32toh(word) : le32toh(word);
}

static bool move_window(Image *image, Arena *arena, uint64_t start, uint64_t len) {
    uint64_t left = image_tag(image, DT_STRSZ) - start;
    len = len < left ? len : left;
    const char *bytes = image_bytes(image, arena, image_tag(image, DT_STRTAB), start, len);
    image->names = (Bytes){bytes, bytes ? (size_t)len : 0};
    image->names_start = start;
    return bytes;
}

bool image_read_names(Image *image, Arena *arena) {
    return move_window(image, arena, 0, UINT64_MAX);
}

const char *image_name(Image *image, Arena *arena, uint64_t offset) {
    uint64_t size = image_tag(image, DT_STRSZ);
    for (uint64_t len = NAMES_WINDOW; offset < size && !image->damage; len *= 16) {
        uint64_t end = image->names_start + image->names.len;
        if (offset >= image->names_start && offset < end) {
            const char *name = image->names.data + (offset - image->names_start);
            if (offset + strlen(name) < end)
                return text_copy(arena, name);
            if (end == size)
                break;
        }
        /* The names of libraries and versions lie together, but in no particular order. */
        move_window(image, image->scratch,
                    offset > NAMES_WINDOW / 4 ? offset - NAMES_WINDOW / 4 : 0, len);
    }
    image_damaged(image, "a name lies outside its string table");
    return "";
}

GElf_Sym image_symbol_in(const Image *image, const void *symbols, size_t index) {
    const Elf32_Sym *narrow = (const Elf32_Sym *)symbols + index;
    return image->target.wide ? ((const Elf64_Sym *)symbols)[index]
                              : (GElf_Sym){narrow->st_name,  narrow->st_info,  narrow->st_other,
                                           narrow->st_shndx, narrow->st_value, narrow->st_size};
}

/* NULL if there is no such table. */
static const void *read_entry(Image *image, int64_t tag, uint32_t index, Elf_Type type) {
    uint64_t table = image_tag(image, tag);
    uint64_t skip = (uint64_t)index * image_entry_size(image, type);
    uint64_t offset = 0;
    return table && locate(image, table, skip, &offset) ? read_array(image, offset + skip, 1, type)
                                                        : NULL;
}

GElf_Sym image_symbol(Image *image, uint32_t index) {
    const void *entry = read_entry(image, DT_SYMTAB, index, ELF_T_SYM);
    return entry ? image_symbol_in(image, entry, 0) : (GElf_Sym){0};
}

uint16_t image_symbol_version(Image *image, uint32_t index) {
    const uint16_t *entry = read_entry(image, DT_VERSYM, index, ELF_T_HALF);
    return entry ? *entry : 0;
}

uint32_t image_symbol_flags(const GElf_Sym *entry) {
    unsigned binding = GELF_ST_BIND(entry->st_info);
    unsigned type = GELF_ST_TYPE(entry->st_info);
    unsigned visibility = GELF_ST_VISIBILITY(entry->st_other);
    uint32_t flags = 0;
    if (entry->st_shndx == SHN_COMMON)
        flags |= SYMBOL_COMMON;
    else if (entry->st_shndx != SHN_UNDEF)
        flags |= SYMBOL_DEFINED;
    else if (entry->st_value)
        flags |= SYMBOL_ADDRESSED;
    if (binding == STB_WEAK || binding == STB_GNU_UNIQUE)
        flags |= SYMBOL_WEAK;
    if (binding == STB_GNU_UNIQUE)
        flags |= SYMBOL_UNIQUE;
    if (type == STT_OBJECT || type == STT_TLS || type == STT_COMMON)
        flags |= SYMBOL_DATA;
    if (type == STT_TLS)
        flags |= SYMBOL_THREAD_LOCAL;
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        flags |= SYMBOL_FUNCTION;
    if (binding == STB_LOCAL || visibility == STV_HIDDEN || visibility == STV_INTERNAL)
        flags |= SYMBOL_HIDDEN;
    return flags;
}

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
