#include "elf/tables.h"

#include <stddef.h>

enum { FIRST_READ = 1024, LARGEST_READ = 1 << 24 };

/* False if the table goes on beyond these bytes. */
typedef bool TableReader(Arena *arena, Image *image, Bytes table, Versions *versions);

/* The records are alike in both classes of file. */
#define HAS(table, at, Record) ((at) % 4 == 0 && (at) + sizeof(Record) <= (table).len)
#define HALF(at, Record, field) image_half(image, table.data + (at) + offsetof(Record, field))
#define WORD(at, Record, field) image_word(image, table.data + (at) + offsetof(Record, field))

static bool read_definitions(Arena *arena, Image *image, Bytes table, Versions *versions) {
    versions->definitions.len = 0;
    for (uint64_t at = 0, next = 1; next; at += next) {
        if (!HAS(table, at, GElf_Verdef) || versions->definitions.len > VERSION_INDEX)
            return false;
        uint64_t name = at + WORD(at, GElf_Verdef, vd_aux);
        if (!HAS(table, name, GElf_Verdaux))
            return false;
        PUSH(image->scratch, &versions->definitions,
             (VersionDefinition){image_name(image, arena, WORD(name, GElf_Verdaux, vda_name)),
                                 HALF(at, GElf_Verdef, vd_ndx) & VERSION_INDEX,
                                 WORD(at, GElf_Verdef, vd_hash)});
        next = WORD(at, GElf_Verdef, vd_next);
    }
    return true;
}

static bool read_needs(Arena *arena, Image *image, Bytes table, Versions *versions) {
    versions->needs.len = 0;
    for (uint64_t at = 0, next = 1; next; at += next) {
        if (!HAS(table, at, GElf_Verneed))
            return false;
        versions->unknown_format = HALF(0, GElf_Verneed, vn_version) != 1;
        const char *library = image_name(image, arena, WORD(at, GElf_Verneed, vn_file));
        uint64_t need = at + WORD(at, GElf_Verneed, vn_aux);
        for (uint64_t step = HALF(at, GElf_Verneed, vn_cnt); step; need += step) {
            if (!HAS(table, need, GElf_Vernaux) || versions->needs.len > VERSION_INDEX)
                return false;
            PUSH(image->scratch, &versions->needs,
                 (VersionNeed){library,
                               image_name(image, arena, WORD(need, GElf_Vernaux, vna_name)), NULL,
                               HALF(need, GElf_Vernaux, vna_other) & VERSION_INDEX,
                               WORD(need, GElf_Vernaux, vna_hash),
                               HALF(need, GElf_Vernaux, vna_flags) & VER_FLG_WEAK});
            step = WORD(need, GElf_Vernaux, vna_next);
        }
        next = WORD(at, GElf_Verneed, vn_next);
    }
    return true;
}

/* No dynamic entry gives a table's size, so more is read until its last entry is there. */
static void read_table(Arena *arena, Image *image, int64_t tag, TableReader *read,
                       Versions *versions) {
    uint64_t address = image_tag(image, tag);
    uint64_t extent = image_extent(image, address);
    for (uint64_t size = FIRST_READ; address && !image->damage; size *= 16) {
        size_t len = (size_t)(size < extent ? size : extent);
        Bytes table = {image_bytes(image, image->scratch, address, 0, len), len};
        if (table.data && read(arena, image, table, versions))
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
    read_table(arena, image, DT_VERDEF, read_definitions, &versions);
    read_table(arena, image, DT_VERNEED, read_needs, &versions);
    versions.needs.at =
        lasting_copy(arena, versions.needs.at, versions.needs.len * sizeof(VersionNeed));
    versions.definitions.at = lasting_copy(arena, versions.definitions.at,
                                           versions.definitions.len * sizeof(VersionDefinition));
    versions.needs.cap = versions.definitions.cap = 0;
    return versions;
}
