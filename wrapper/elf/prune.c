/*
 * The entries that stay move up in the dynamic array, and DT_NULL fills the rest. A library's name
 * stays in the string table, where another string may share its tail.
 *
 * glibc aborts on a version need for a library that is not loaded, so that record is unlinked from
 * its list. Symbols cannot be renumbered, so an import that goes becomes weak and unversioned. It
 * keeps its name, because GNU ld 2.46 calls a file with a nameless global symbol corrupt.
 */
#include "elf/edit.h"
#include "elf/image.h"
#include "elf/patch.h"

#include <stddef.h>

typedef struct {
    Image *image;
    Patches *patches;
    Pruning pruning;
    uint64_t needs_left, needs_gone;
    uint64_t stubs_file_name, run_path; /* in the string table; 0 if there is none */
} Pruner;

/* The version need at `address`. It has one layout in both classes. */
typedef struct {
    uint64_t address;
    GElf_Verneed record;
} NeedRecord;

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

static NeedRecord read_need(Image *image, uint64_t address) {
    return (NeedRecord){address,
                        {.vn_version = (GElf_Half)patch_read_number(image, address, 2),
                         .vn_cnt = (GElf_Half)patch_read_number(image, address + 2, 2),
                         .vn_file = (GElf_Word)patch_read_number(image, address + 4, 4),
                         .vn_aux = (GElf_Word)patch_read_number(image, address + 8, 4),
                         .vn_next = (GElf_Word)patch_read_number(image, address + 12, 4)}};
}

static void write_need(Pruner *pruner, NeedRecord need, uint64_t place, uint64_t next) {
    patch_number(pruner->patches, place, 2, need.record.vn_version);
    patch_number(pruner->patches, place + 2, 2, need.record.vn_cnt);
    patch_number(pruner->patches, place + 4, 4, need.record.vn_file);
    patch_number(pruner->patches, place + 8, 4, need.address + need.record.vn_aux - place);
    patch_number(pruner->patches, place + 12, 4, next ? next - place : 0);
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
            patch_number_at(
                pruner->patches,
                at + (wide ? offsetof(Elf64_Shdr, sh_info) : offsetof(Elf32_Shdr, sh_info)), 4,
                pruner->needs_left);
        bool describes_needs = header.sh_type == SHT_GNU_verneed ||
                               (header.sh_type == SHT_GNU_versym && !image_tag(image, DT_VERDEF));
        if (describes_needs && !pruner->needs_left)
            patch_number_at(pruner->patches, at + offsetof(Elf32_Shdr, sh_type), 4, SHT_PROGBITS);
    }
}

/* The first record that stays moves to the head of the list, where DT_VERNEED points. */
static void prune_version_needs(Pruner *pruner) {
    Image *image = pruner->image;
    uint64_t head = image_tag(image, DT_VERNEED);
    VEC(NeedRecord) left = {0};
    for (uint64_t address = head; address && !image->damage;) {
        NeedRecord need = read_need(image, address);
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

const char *prune_placeholder(Arena *arena, Pruning pruning) {
    Buffer text = {.arena = arena};
    buffer_add(&text, pruning.stubs_file);
    if (pruning.run_path)
        buffer_format(&text, " %s", pruning.run_path);
    EACH (renaming, pruning.renamings)
        buffer_format(&text, " %s", renaming->name);
    return buffer_text(&text);
}

/* The placeholder is cut into its parts. No hash table has to change, since none looks for imports.
 */
static void use_placeholder(Pruner *pruner) {
    Image *image = pruner->image;
    const char *placeholder = prune_placeholder(image->scratch, pruner->pruning);
    EACH (entry, image->dynamic)
        if (entry->d_tag == DT_NEEDED && is_named(image, entry->d_un.d_val, placeholder))
            pruner->stubs_file_name = entry->d_un.d_val;
    if (!pruner->stubs_file_name)
        image_damaged(image, "it has no room for the new names");
    uint64_t table = image_tag(image, DT_STRTAB);
    uint64_t name = pruner->stubs_file_name + strlen(pruner->pruning.stubs_file);
    if (pruner->pruning.run_path) {
        patch_number(pruner->patches, table + name++, 1, 0);
        pruner->run_path = name;
        name += strlen(pruner->pruning.run_path);
    }
    EACH (renaming, pruner->pruning.renamings) {
        patch_number(pruner->patches, table + name++, 1, 0);
        patch_number(pruner->patches, patch_symbol_address(image, renaming->symbol),
                     sizeof(Elf32_Word), name);
        patch_weaken_import(pruner->patches, renaming->symbol, STT_NOTYPE);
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

typedef VEC(GElf_Dyn) DynamicEntries;

/*
 * The stubs file's entry takes the place of the first one that it stands for, since gcc's ASan
 * runtime has to stay ahead. A new run path is a DT_RPATH, because a DT_RUNPATH would keep the
 * loader from searching the DT_RPATH of the files above.
 */
static void add_entry(const Pruner *pruner, GElf_Dyn entry, bool *placed, DynamicEntries *entries) {
    Image *image = pruner->image;
    int64_t run_path_tag = image_tag(image, DT_RUNPATH) ? DT_RUNPATH : DT_RPATH;
    if (entry.d_tag == DT_NEEDED && pruner->stubs_file_name) {
        if (entry.d_un.d_val == pruner->stubs_file_name)
            return;
        if (!*placed && is_named(image, entry.d_un.d_val, pruner->pruning.first_deferred)) {
            PUSH(image->scratch, entries, (GElf_Dyn){DT_NEEDED, {pruner->stubs_file_name}});
            *placed = true;
        }
    }
    if (pruner->run_path && entry.d_tag == run_path_tag)
        entry.d_un.d_val = pruner->run_path;
    if (entry.d_tag == DT_VERNEEDNUM && pruner->needs_gone)
        entry.d_un.d_val = pruner->needs_left;
    if (entry_stays(pruner, &entry))
        PUSH(image->scratch, entries, entry);
}

static void prune_dynamic_array(Pruner *pruner) {
    Image *image = pruner->image;
    size_t word = image->target.wide ? 8 : 4;
    DynamicEntries entries = {0};
    bool placed = false, has_run_path = false;
    for (size_t i = 0; i < image->dynamic.len; i++) {
        GElf_Dyn entry = image->dynamic.at[i];
        /* Its value is a distance from the entry itself. */
        if (image->target.machine == EM_MIPS && entry.d_tag == DT_MIPS_RLD_MAP_REL)
            entry.d_un.d_val += (i - entries.len) * 2 * word;
        has_run_path = has_run_path || entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH;
        if (entry.d_tag != DT_NULL)
            add_entry(pruner, entry, &placed, &entries);
    }
    if (pruner->run_path && !has_run_path)
        PUSH(image->scratch, &entries, (GElf_Dyn){DT_RPATH, {pruner->run_path}});
    uint64_t start = image_segment(image, PT_DYNAMIC)->p_vaddr;
    for (size_t i = 0; i < image->dynamic.len; i++) {
        GElf_Dyn entry = i < entries.len ? entries.at[i] : (GElf_Dyn){0};
        patch_number(pruner->patches, start + i * 2 * word, word, (uint64_t)entry.d_tag);
        patch_number(pruner->patches, start + i * 2 * word + word, word, entry.d_un.d_val);
    }
}

/*
 * patchelf 0.18.0 gives its new segment an alignment that the segment's address and offset do not
 * keep, which glibc before 2.35 refuses. They do keep that of a page.
 */
static void mend_alignments(Patches *patches) {
    const Image *image = patches->image;
    for (size_t i = 0; image->target.wide && i < image->segments.len; i++) {
        const GElf_Phdr *segment = &image->segments.at[i];
        uint64_t difference = segment->p_vaddr - segment->p_offset;
        if (segment->p_type == PT_LOAD && segment->p_align && difference % segment->p_align)
            patch_number_at(patches,
                            image->header.e_phoff + i * sizeof(Elf64_Phdr) +
                                offsetof(Elf64_Phdr, p_align),
                            8, difference & -difference);
    }
}

static void plan_pruning(Patches *patches, const void *context) {
    Pruner pruner = {patches->image, patches, *(const Pruning *)context, .needs_left = 0};
    prune_version_needs(&pruner);
    EACH (index, pruner.pruning.imports)
        patch_weaken_import(patches, *index, STT_NOTYPE);
    if (pruner.pruning.stubs_file) {
        use_placeholder(&pruner);
        mend_alignments(patches);
    }
    prune_dynamic_array(&pruner);
}

static PruneResult apply(Arena *arena, const char *path, PatchPlanner *plan, const void *context,
                         Error *error) {
    bool corrupted = false;
    return patch_file(arena, path, plan, context, &corrupted, error) ? PRUNE_DONE
           : corrupted                                               ? PRUNE_CORRUPTED
                                                                     : PRUNE_REFUSED;
}

PruneResult prune_file(Arena *arena, const char *path, Pruning pruning, Error *error) {
    return apply(arena, path, plan_pruning, &pruning, error);
}

PruneResult prune_detach(Arena *arena, const char *path, Detaching detaching, Error *error) {
    return detaching.imports.len ? apply(arena, path, patch_plan_detaching, &detaching, error)
                                 : PRUNE_DONE;
}

static uint64_t at_least(uint64_t value, uint64_t least) {
    return value > least ? value : least;
}

static uint64_t end_of_contents(const Image *image) {
    size_t sections = 0;
    elf_getshdrnum(image->elf, &sections);
    uint64_t end =
        at_least(image->header.e_shoff + sections * image->header.e_shentsize,
                 image->header.e_phoff + image->segments.len * image->header.e_phentsize);
    EACH (segment, image->segments)
        end = at_least(end, segment->p_offset + segment->p_filesz);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS)
            end = at_least(end, header.sh_offset + header.sh_size);
    return end;
}

bool prune_finds_appended_data(const char *path) {
    ImageFile file;
    bool found = false;
    uint64_t at = image_file_open(&file, path) ? end_of_contents(&file.image) : UINT64_MAX;
    for (char block[1 << 14]; !found && at < file.image.size; at += sizeof block) {
        size_t len = file.image.size - at < sizeof block ? file.image.size - at : sizeof block;
        found = !image_read(&file.image, block, at, len) || block[0] ||
                memcmp(block, block + 1, len - 1) != 0;
    }
    image_file_close(&file);
    return found;
}
