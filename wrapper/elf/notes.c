#include "elf/tables.h"

enum {
    NOTE_HEADER = 12,
    NOTE_DLOPEN = 0x407c0c0a,
    NOTE_PROPERTIES = 5,
    PROPERTY_HEADER = 8,
};

#define PROPERTY_NEEDED 0xb0008000U /* its bit 0 is INDIRECT_EXTERN_ACCESS */
#define PROPERTY_X86_LEVELS 0xc0008002U

typedef struct {
    Arena *arena;
    Image *image;
    Notes notes;
    size_t property_notes;
} NoteReader;

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* glibc believes a list of properties only as far as it is sorted and whole. */
static uint32_t property(const Image *image, Bytes list, uint64_t alignment, uint32_t wanted) {
    uint32_t last = 0;
    for (uint64_t at = 0; list.len % alignment == 0 && at + PROPERTY_HEADER <= list.len;) {
        uint32_t type = image_word(image, list.data + at);
        uint32_t size = image_word(image, list.data + at + 4);
        at += PROPERTY_HEADER;
        if (type < last || size > list.len - at)
            break;
        if (type == wanted)
            return size == 4 ? image_word(image, list.data + at) : 0;
        last = type;
        at += round_up(size, alignment);
    }
    return 0;
}

static void read_note(NoteReader *reader, const char *note, Bytes content, uint64_t alignment) {
    const Image *image = reader->image;
    Target target = image->target;
    uint32_t type = image_word(image, note + 8);
    if (image_word(image, note) != 4)
        return;
    if (type == NOTE_DLOPEN && memcmp(note + NOTE_HEADER, "FDO", 4) == 0)
        dlopen_note_parse(reader->arena, content, &reader->notes.dlopen);
    if (type != NOTE_PROPERTIES || memcmp(note + NOTE_HEADER, "GNU", 4) != 0 ||
        alignment != (target.wide ? 8 : 4))
        return;
    /* An old linker leaves one for each object, and glibc then believes none. */
    if (reader->property_notes++)
        content.len = 0;
    reader->notes.indirect_access = property(image, content, alignment, PROPERTY_NEEDED) & 1;
    if (target.machine == EM_X86_64)
        reader->notes.x86_levels = property(image, content, alignment, PROPERTY_X86_LEVELS);
}

static void read_segment(NoteReader *reader, const GElf_Phdr *segment) {
    Image *image = reader->image;
    uint64_t size = segment->p_filesz;
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    const char *bytes = image_file_bytes(image, image->scratch, segment->p_offset, size);
    for (uint64_t at = 0; bytes && at + NOTE_HEADER <= size;) {
        uint64_t start = round_up(at + NOTE_HEADER + image_word(image, bytes + at), alignment);
        uint64_t len = image_word(image, bytes + at + 4);
        if (start + len > size) {
            /* Damage to other kinds of note is not our affair. */
            if (memmem(bytes + at, (size_t)(size - at), "FDO", 4))
                reader->notes.dlopen.damage = "it runs past the end of its segment";
            return;
        }
        read_note(reader, bytes + at, (Bytes){bytes + start, (size_t)len}, alignment);
        at = round_up(start + len, alignment);
    }
}

Notes notes_read(Arena *arena, Image *image) {
    NoteReader reader = {arena, image, .property_notes = 0};
    /* Segments that overlap could otherwise have the file read thousands of times. */
    uint64_t left = image->size;
    EACH (segment, image->segments) {
        if (segment->p_type == PT_NOTE && segment->p_filesz <= left) {
            left -= segment->p_filesz;
            read_segment(&reader, segment);
        }
    }
    return reader.notes;
}
