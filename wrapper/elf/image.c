#include "elf/image.h"

#include "os/file.h"

#include <endian.h>
#include <errno.h>

enum { LARGEST_TABLE = 1 << 30, NAMES_WINDOW = 2048 };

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

static bool read_segments(Image *image) {
    size_t count = image->header.e_phnum;
    if (count == PN_XNUM && elf_getphdrnum(image->elf, &count) != 0)
        return image_damaged(image, "its program headers cannot be read");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, (int)i, &segment))
            return image_damaged(image, "its program headers cannot be read");
        PUSH(image->scratch, &image->segments, segment);
    }
    return true;
}

/* Separate debug information keeps its original's program headers, but not what they point to. */
static bool is_debug_file(Image *image) {
    bool emptied = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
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
    Elf_Data *table = image_table(image, segment->p_vaddr, segment->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; table && gelf_getdyn(table, i, &entry); i++) {
        if (entry.d_tag == DT_NULL)
            return image_tag(image, DT_STRTAB) ||
                   image_damaged(image, "its dynamic section names no string table");
        PUSH(image->scratch, &image->dynamic, entry);
    }
    return image_damaged(image, "its dynamic section has no end");
}

bool image_open(Image *image) {
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->fd, ELF_C_READ, NULL);
    const GElf_Ehdr *header = &image->header;
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return image_damaged(image, "its header cannot be read");
    image->target = (Target){header->e_machine, header->e_ident[EI_CLASS] == ELFCLASS64,
                             header->e_ident[EI_DATA] == ELFDATA2MSB};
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

Elf_Data *image_table(Image *image, uint64_t address, uint64_t size, Elf_Type type) {
    uint64_t offset = 0;
    if (!locate(image, address, size, &offset))
        return NULL;
    Elf_Data *table = elf_getdata_rawchunk(image->elf, (int64_t)offset, (size_t)size, type);
    if (!table)
        image_damaged(image, truncated);
    return table;
}

bool image_read(Image *image, void *bytes, uint64_t offset, size_t size) {
    if (offset < image->block_start || offset + size > image->block_start + image->block_len) {
        if (size > IMAGE_BLOCK / 2)
            return file_read_at(image->fd, bytes, size, offset);
        uint64_t start = offset - offset % (IMAGE_BLOCK / 2);
        size_t len =
            image->size - start < IMAGE_BLOCK ? (size_t)(image->size - start) : IMAGE_BLOCK;
        image->block_len = 0;
        if (!file_read_at(image->fd, image->block, len, start))
            return false;
        image->block_start = start;
        image->block_len = len;
    }
    memcpy(bytes, image->block + (offset - image->block_start), size);
    return true;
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

/* Fills in one entry of a table, in this machine's byte order, or leaves it as it is. */
static void read_entry(Image *image, int64_t tag, uint32_t index, Elf_Data *entry) {
    uint64_t offset = 0;
    uint64_t skip = (uint64_t)index * entry->d_size;
    entry->d_version = EV_CURRENT;
    if (image_tag(image, tag) &&
        locate(image, image_tag(image, tag), skip + entry->d_size, &offset) &&
        image_read(image, entry->d_buf, offset + skip, entry->d_size))
        gelf_xlatetom(image->elf, entry, entry, image->header.e_ident[EI_DATA]);
}

GElf_Sym image_symbol(Image *image, uint32_t index) {
    union {
        Elf64_Sym wide;
        Elf32_Sym narrow;
    } entry = {0};
    size_t size = image->target.wide ? sizeof entry.wide : sizeof entry.narrow;
    read_entry(image, DT_SYMTAB, index, &(Elf_Data){&entry, ELF_T_SYM, .d_size = size});
    Elf32_Sym narrow = entry.narrow;
    return image->target.wide ? entry.wide
                              : (GElf_Sym){narrow.st_name,  narrow.st_info,  narrow.st_other,
                                           narrow.st_shndx, narrow.st_value, narrow.st_size};
}

uint16_t image_symbol_version(Image *image, uint32_t index) {
    uint16_t version = 0;
    read_entry(image, DT_VERSYM, index,
               &(Elf_Data){&version, ELF_T_HALF, .d_size = sizeof version});
    return version;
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
    if (binding == STB_WEAK || binding == STB_GNU_UNIQUE)
        flags |= SYMBOL_WEAK;
    if (type == STT_OBJECT || type == STT_TLS || type == STT_COMMON)
        flags |= SYMBOL_DATA;
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        flags |= SYMBOL_FUNCTION;
    if (binding == STB_LOCAL || visibility == STV_HIDDEN || visibility == STV_INTERNAL)
        flags |= SYMBOL_HIDDEN;
    return flags;
}
