#include "elf/dlopen_note.h"

#include "elf/image.h"
#include "os/file.h"

#include <json.h>
#include <unistd.h>

enum { NOTE_TYPE = 0x407c0c0a, LARGEST_NOTE = 1 << 20 };

static const char note_owner[] = "FDO";

static const char *copy_text(Arena *arena, json_object *value) {
    return json_object_is_type(value, json_type_string)
               ? text_copy(arena, json_object_get_string(value))
               : NULL;
}

static size_t array_length(const json_object *value) {
    return json_object_is_type(value, json_type_array) ? json_object_array_length(value) : 0;
}

static bool read_entry(Arena *arena, const json_object *object, DlopenEntry *entry) {
    const json_object *sonames = json_object_object_get(object, "soname");
    for (size_t i = 0; i < array_length(sonames); i++) {
        const char *soname = copy_text(arena, json_object_array_get_idx(sonames, i));
        if (!soname || !*soname)
            return false;
        PUSH(arena, &entry->sonames, soname);
    }
    entry->feature = copy_text(arena, json_object_object_get(object, "feature"));
    entry->description = copy_text(arena, json_object_object_get(object, "description"));
    entry->priority = copy_text(arena, json_object_object_get(object, "priority"));
    return entry->sonames.len;
}

static void read_note(Arena *arena, const char *text, size_t size, DlopenNotes *notes) {
    if (size > LARGEST_NOTE) {
        notes->damage = "it is larger than the limit of 1 MiB";
        return;
    }
    json_object *list = json_tokener_parse(text_slice(arena, text, strnlen(text, size)));
    if (!json_object_is_type(list, json_type_array))
        notes->damage = "it is not a JSON array";
    for (size_t i = 0; i < array_length(list); i++) {
        DlopenEntry entry = {0};
        if (read_entry(arena, json_object_array_get_idx(list, i), &entry))
            PUSH(arena, &notes->entries, entry);
        else
            notes->damage = "an entry has no list of names under \"soname\"";
    }
    json_object_put(list);
}

static bool is_dlopen_note(const GElf_Nhdr *header, const char *owner) {
    return header->n_type == NOTE_TYPE && header->n_namesz == sizeof note_owner &&
           memcmp(owner, note_owner, sizeof note_owner) == 0;
}

static void read_segment(Arena *arena, Image *image, const GElf_Phdr *segment, DlopenNotes *notes) {
    if (segment->p_offset > image->size || segment->p_filesz > image->size)
        return;
    Elf_Data *data =
        elf_getdata_rawchunk(image->elf, (int64_t)segment->p_offset, (size_t)segment->p_filesz,
                             segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    for (size_t at = 0, next = 0; data && at < data->d_size; at = next) {
        const char *bytes = data->d_buf;
        GElf_Nhdr header;
        size_t owner = 0;
        size_t text = 0;
        next = gelf_getnote(data, at, &header, &owner, &text);
        if (!next) {
            /* Damage to other kinds of note is not our affair. */
            if (memmem(bytes + at, data->d_size - at, note_owner, sizeof note_owner))
                notes->damage = "it runs past the end of its segment";
            return;
        }
        if (is_dlopen_note(&header, bytes + owner))
            read_note(arena, bytes + text, header.n_descsz, notes);
    }
}

DlopenNotes dlopen_notes_read(Arena *arena, const char *path) {
    DlopenNotes notes = {0};
    struct stat status;
    int fd = file_open(path, &status, &(Error){.arena = arena});
    if (fd < 0)
        return notes;
    Arena scratch = {0};
    Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
    if (image_open(&image))
        EACH (segment, image.segments)
            if (segment->p_type == PT_NOTE)
                read_segment(arena, &image, segment, &notes);
    image_close(&image);
    arena_free(&scratch);
    close(fd);
    return notes;
}
