/*
 * The entries that stay move up in the dynamic array, and DT_NULL fills the rest. A library's name
 * stays in the string table, where another string may share its tail.
 *
 * glibc aborts on a version need for a library that is not loaded, so that record is unlinked from
 * its list. Symbols cannot be renumbered, so an import that goes becomes weak and unversioned. It
 * keeps its name, because GNU ld 2.46 calls a file with a nameless global symbol corrupt.
 *
 * All the changes are worked out before the first is written.
 */
#include "elf/prune.h"

#include "elf/image.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

typedef struct {
    uint64_t offset;
    Bytes bytes;
} Patch;

typedef struct {
    Image *image;
    Pruning pruning;
    uint64_t needs_left, needs_gone;
    VEC(Patch) patches;
} Pruner;

/* The version need at `address`. It has one layout in both classes. */
typedef struct {
    uint64_t address;
    GElf_Verneed record;
} Need;

static uint64_t offset_of(Image *image, uint64_t address, size_t size) {
    EACH (segment, image->segments)
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address - segment->p_vaddr < segment->p_filesz && image_extent(image, address) >= size)
            return segment->p_offset + (address - segment->p_vaddr);
    return image_damaged(image, "one of its tables lies outside the file");
}

static size_t byte_place(const Image *image, size_t significance, size_t size) {
    return image->target.big_endian ? size - 1 - significance : significance;
}

static uint64_t get(Image *image, uint64_t address, size_t size) {
    const char *bytes = image_bytes(image, image->scratch, address, 0, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value |= (uint64_t)(unsigned char)bytes[byte_place(image, i, size)] << (8 * i);
    return value;
}

static void put_at(Pruner *pruner, uint64_t offset, size_t size, uint64_t value) {
    Arena *arena = pruner->image->scratch;
    char *bytes = arena_bytes(arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[byte_place(pruner->image, i, size)] = (char)(value >> (8 * i) & 0xff);
    PUSH(arena, &pruner->patches, (Patch){offset, {bytes, size}});
}

static void put(Pruner *pruner, uint64_t address, size_t size, uint64_t value) {
    put_at(pruner, offset_of(pruner->image, address, size), size, value);
}

static bool is_named(Image *image, uint64_t name, const char *wanted) {
    size_t size = strlen(wanted) + 1;
    uint64_t table = image_tag(image, DT_STRSZ);
    return name < table && size <= table - name &&
           text_equal(image_bytes(image, image->scratch, image_tag(image, DT_STRTAB), name, size),
                      wanted);
}

static bool goes(const Pruner *pruner, uint64_t name) {
    const char *text = image_name(pruner->image, pruner->image->scratch, name);
    return strings_have(pruner->pruning.libraries, text);
}

static Need read_need(Image *image, uint64_t address) {
    return (Need){address,
                  {.vn_version = (GElf_Half)get(image, address, 2),
                   .vn_cnt = (GElf_Half)get(image, address + 2, 2),
                   .vn_file = (GElf_Word)get(image, address + 4, 4),
                   .vn_aux = (GElf_Word)get(image, address + 8, 4),
                   .vn_next = (GElf_Word)get(image, address + 12, 4)}};
}

static void write_need(Pruner *pruner, Need need, uint64_t place, uint64_t next) {
    put(pruner, place, 2, need.record.vn_version);
    put(pruner, place + 2, 2, need.record.vn_cnt);
    put(pruner, place + 4, 4, need.record.vn_file);
    put(pruner, place + 8, 4, need.address + need.record.vn_aux - place);
    put(pruner, place + 12, 4, next ? next - place : 0);
}

/*
 * readelf and the linkers take the count of version needs from the section's header. When none is
 * left, the version sections that have nothing to say become plain data, which tools pass over.
 */
static void update_version_sections(Pruner *pruner) {
    const Image *image = pruner->image;
    bool wide = image->target.wide;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        uint64_t at = image->header.e_shoff + elf_ndxscn(section) * image->header.e_shentsize;
        if (header.sh_type == SHT_GNU_verneed)
            put_at(pruner,
                   at + (wide ? offsetof(Elf64_Shdr, sh_info) : offsetof(Elf32_Shdr, sh_info)), 4,
                   pruner->needs_left);
        bool idle = header.sh_type == SHT_GNU_verneed ||
                    (header.sh_type == SHT_GNU_versym && !image_tag(image, DT_VERDEF));
        if (idle && !pruner->needs_left)
            put_at(pruner, at + offsetof(Elf32_Shdr, sh_type), 4, SHT_PROGBITS);
    }
}

/* The first record that stays moves to the head of the list, where DT_VERNEED points. */
static void prune_version_needs(Pruner *pruner) {
    Image *image = pruner->image;
    uint64_t head = image_tag(image, DT_VERNEED);
    VEC(Need) left = {0};
    for (uint64_t address = head; address && !image->damage;) {
        Need need = read_need(image, address);
        if (goes(pruner, need.record.vn_file))
            pruner->needs_gone++;
        else
            PUSH(image->scratch, &left, need);
        address = need.record.vn_next ? address + need.record.vn_next : 0;
    }
    pruner->needs_left = left.len;
    if (!pruner->needs_gone)
        return;
    for (size_t i = 0; i < left.len; i++)
        write_need(pruner, left.at[i], i ? left.at[i].address : head,
                   i + 1 < left.len ? left.at[i + 1].address : 0);
    update_version_sections(pruner);
}

/* Returns the address of its entry. */
static uint64_t weaken_import(Pruner *pruner, size_t index) {
    Image *image = pruner->image;
    bool wide = image->target.wide;
    uint64_t symbol =
        image_tag(image, DT_SYMTAB) + index * (wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    put(pruner, symbol + (wide ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info)), 1,
        ELF32_ST_INFO(STB_WEAK, STT_NOTYPE));
    if (image_tag(image, DT_VERSYM))
        put(pruner, image_tag(image, DT_VERSYM) + index * 2, 2, VER_NDX_GLOBAL);
    return symbol;
}

const char *prune_placeholder(Arena *arena, Pruning pruning) {
    Buffer text = {.arena = arena};
    buffer_add(&text, pruning.forwarder);
    EACH (renaming, pruning.renamings)
        buffer_format(&text, " %s", renaming->name);
    return buffer_text(&text);
}

/* The placeholder is cut into its names. No hash table has to change, since none looks for imports.
 */
static void rename_imports(Pruner *pruner) {
    Image *image = pruner->image;
    const char *placeholder = prune_placeholder(image->scratch, pruner->pruning);
    uint64_t name = 0;
    EACH (entry, image->dynamic)
        if (entry->d_tag == DT_NEEDED && is_named(image, entry->d_un.d_val, placeholder))
            name = entry->d_un.d_val + strlen(pruner->pruning.forwarder);
    if (!name)
        image_damaged(image, "it has no room for the new names");
    EACH (renaming, pruner->pruning.renamings) {
        put(pruner, image_tag(image, DT_STRTAB) + name++, 1, 0);
        put(pruner, weaken_import(pruner, renaming->symbol), sizeof(Elf32_Word), name);
        name += strlen(renaming->name);
    }
}

/* glibc crashes on a DT_VERSYM that has no list of versions beside it. */
static bool entry_stays(const Pruner *pruner, const GElf_Dyn *entry) {
    bool no_needs = pruner->needs_gone && !pruner->needs_left;
    switch (entry->d_tag) {
    case DT_NEEDED:
        return !goes(pruner, entry->d_un.d_val);
    case DT_VERNEED:
    case DT_VERNEEDNUM:
        return !no_needs;
    case DT_VERSYM:
        return !no_needs || image_tag(pruner->image, DT_VERDEF);
    default:
        return true;
    }
}

static void prune_dynamic_array(Pruner *pruner) {
    Image *image = pruner->image;
    size_t word = image->target.wide ? 8 : 4;
    uint64_t start = image_segment(image, PT_DYNAMIC)->p_vaddr;
    size_t placed = 0;
    for (size_t i = 0; i < image->dynamic.len; i++) {
        const GElf_Dyn *entry = &image->dynamic.at[i];
        if (!entry_stays(pruner, entry))
            continue;
        uint64_t value = entry->d_un.d_val;
        if (entry->d_tag == DT_VERNEEDNUM && pruner->needs_gone)
            value = pruner->needs_left;
        /* Its value is a distance from the entry itself. */
        if (image->target.machine == EM_MIPS && entry->d_tag == DT_MIPS_RLD_MAP_REL)
            value += (i - placed) * 2 * word;
        put(pruner, start + placed * 2 * word, word, (uint64_t)entry->d_tag);
        put(pruner, start + placed++ * 2 * word + word, word, value);
    }
    for (size_t i = placed * 2; i < image->dynamic.len * 2; i++)
        put(pruner, start + i * word, word, 0);
}

static PruneResult write_patches(const Pruner *pruner, const char *path, Error *error) {
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        error_set(error, "cannot write to %s: %s", path, strerror(errno));
        return PRUNE_REFUSED;
    }
    bool written = true;
    EACH (patch, pruner->patches)
        written = written && pwrite(fd, patch->bytes.data, patch->bytes.len,
                                    (off_t)patch->offset) == (ssize_t)patch->bytes.len;
    if (close(fd) == 0 && written)
        return PRUNE_DONE;
    error_set(error, "cannot write to %s: %s", path, strerror(errno));
    return PRUNE_SPOILT;
}

PruneResult prune_file(Arena *arena, const char *path, Pruning pruning, Error *error) {
    struct stat status;
    Error cause = {.arena = arena};
    int fd = file_open(path, &status, &cause);
    if (fd < 0) {
        error_set(error, "%s %s", path, cause.message);
        return PRUNE_REFUSED;
    }
    Image image = {.scratch = arena, .fd = fd, .size = (uint64_t)status.st_size};
    Pruner pruner = {&image, pruning, .needs_left = 0};
    if (image_open(&image) && (image.dynamic.len || image_damaged(&image, "it is not dynamic"))) {
        prune_version_needs(&pruner);
        EACH (index, pruning.imports)
            weaken_import(&pruner, *index);
        if (pruning.forwarder)
            rename_imports(&pruner);
        prune_dynamic_array(&pruner);
    }
    image_close(&image);
    close(fd);
    if (!image.damage)
        return write_patches(&pruner, path, error);
    error_set(error, "%s is damaged: %s", path, image.damage);
    return PRUNE_REFUSED;
}
