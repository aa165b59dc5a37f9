#include "elf/versions.h"

enum { FIRST_READ = 1024, LARGEST_READ = 1 << 24 };

/* False if the table goes on beyond `data`. */
typedef bool TableReader(Arena *arena, Image *image, Elf_Data *data, Versions *versions);

/* An offset into a version table for libelf, or one that it will refuse. */
static int checked_offset(const Elf_Data *data, uint64_t offset) {
    return offset < data->d_size && offset % 4 == 0 ? (int)offset : -1;
}

static bool read_definitions(Arena *arena, Image *image, Elf_Data *data, Versions *versions) {
    versions->definitions.len = 0;
    GElf_Verdef entry = {.vd_next = 1};
    for (uint64_t at = 0; entry.vd_next; at += entry.vd_next) {
        GElf_Verdaux name;
        if (!gelf_getverdef(data, checked_offset(data, at), &entry) ||
            !gelf_getverdaux(data, checked_offset(data, at + entry.vd_aux), &name) ||
            versions->definitions.len > VERSION_INDEX)
            return false;
        PUSH(image->scratch, &versions->definitions,
             (VersionDefinition){image_name(image, arena, name.vda_name),
                                 entry.vd_ndx & VERSION_INDEX, entry.vd_hash});
    }
    return true;
}

static bool read_needs(Arena *arena, Image *image, Elf_Data *data, Versions *versions) {
    versions->needs.len = 0;
    GElf_Verneed entry = {.vn_next = 1};
    for (uint64_t at = 0; entry.vn_next; at += entry.vn_next) {
        if (!gelf_getverneed(data, checked_offset(data, at), &entry))
            return false;
        versions->unknown_format |= at == 0 && entry.vn_version != 1;
        const char *library = image_name(image, arena, entry.vn_file);
        GElf_Vernaux need = {.vna_next = entry.vn_cnt};
        for (uint64_t part = at + entry.vn_aux; need.vna_next; part += need.vna_next) {
            if (!gelf_getvernaux(data, checked_offset(data, part), &need) ||
                versions->needs.len > VERSION_INDEX)
                return false;
            PUSH(image->scratch, &versions->needs,
                 (VersionNeed){library, image_name(image, arena, need.vna_name), NULL,
                               need.vna_other & VERSION_INDEX, need.vna_hash,
                               need.vna_flags & VER_FLG_WEAK});
        }
    }
    return true;
}

/* No dynamic entry gives a table's size, so more is read until its last entry is there. */
static void read_table(Arena *arena, Image *image, int64_t tag, Elf_Type type, TableReader *read,
                       Versions *versions) {
    uint64_t address = image_tag(image, tag);
    uint64_t extent = image_extent(image, address);
    for (uint64_t size = FIRST_READ; address && !image->damage; size *= 16) {
        Elf_Data *data = image_table(image, address, size < extent ? size : extent, type);
        if (data && read(arena, image, data, versions))
            return;
        if (size >= extent || size >= LARGEST_READ)
            image_damaged(image, "its symbol versions cannot be read");
    }
}

/* A list that has grown leaves its shorter selves behind, and a check holds thousands of files. */
static void *lasting_copy(Arena *arena, const void *elements, size_t size) {
    return size ? memcpy(arena_bytes(arena, size), elements, size) : NULL;
}

Versions versions_read(Arena *arena, Image *image) {
    Versions versions = {.met_by = NEW(arena, uint64_t), .on_symbols = image_tag(image, DT_VERSYM)};
    read_table(arena, image, DT_VERDEF, ELF_T_VDEF, read_definitions, &versions);
    read_table(arena, image, DT_VERNEED, ELF_T_VNEED, read_needs, &versions);
    versions.needs.at =
        lasting_copy(arena, versions.needs.at, versions.needs.len * sizeof(VersionNeed));
    versions.definitions.at = lasting_copy(arena, versions.definitions.at,
                                           versions.definitions.len * sizeof(VersionDefinition));
    versions.needs.cap = versions.definitions.cap = 0;
    return versions;
}
