#include "elf/analysis.h"
#include "elf/image.h"

/* Older <elf.h> lack these. */
enum { NOTE_PROPERTIES = 5 };
static const uint32_t x86_features = 0xc0000002, aarch64_features = 0xc0000000;

/* Each property is a type, a size, and that many bytes padded to the size of an address. */
static uint32_t features_in(const Image *image, const char *bytes, size_t size) {
    uint32_t wanted = image->target.machine == EM_AARCH64 ? aarch64_features : x86_features;
    size_t padding = image->target.wide ? 7 : 3;
    for (size_t at = 0; at + 12 <= size;
         at += 8 + ((image_word(image, bytes + at + 4) + padding) & ~padding))
        if (image_word(image, bytes + at) == wanted)
            return image_word(image, bytes + at + 8);
    return 0;
}

static void read_notes(const Image *image, Elf_Data *data, Marks *marks) {
    const char *bytes = data->d_buf;
    GElf_Nhdr note;
    size_t owner = 0, body = 0;
    for (size_t at = 0; (at = gelf_getnote(data, at, &note, &owner, &body));) {
        if (note.n_namesz != sizeof "GNU" || memcmp(bytes + owner, "GNU", sizeof "GNU") != 0)
            continue;
        if (note.n_type == NOTE_PROPERTIES)
            marks->features = features_in(image, bytes + body, note.n_descsz);
        else if (note.n_type == NT_GNU_GOLD_VERSION)
            marks->linker = MADE_BY_GOLD;
    }
}

/* Section headers are optional, and the loader reads the marks from a segment. */
static void read_segments(const Image *image, Marks *marks) {
    EACH (segment, image->segments) {
        Elf_Data *data =
            segment->p_type == PT_NOTE
                ? elf_getdata_rawchunk(image->elf, (int64_t)segment->p_offset, segment->p_filesz,
                                       segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR)
                : NULL;
        if (data)
            read_notes(image, data, marks);
    }
}

/* .comment has "mold 1.10.1 (compatible with GNU ld)" or "Linker: Debian LLD 14.0.6". */
static void read_sections(const Image *image, Marks *marks) {
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return;
        bool is_comment = text_equal(elf_strptr(image->elf, names, header.sh_name), ".comment");
        Elf_Data *data =
            is_comment || header.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;
        if (!data || !data->d_buf)
            continue;
        if (!is_comment)
            read_notes(image, data, marks);
        else if (memmem(data->d_buf, data->d_size, "mold ", strlen("mold ")))
            marks->linker = MADE_BY_MOLD;
        else if (memmem(data->d_buf, data->d_size, "Linker: ", strlen("Linker: ")))
            marks->linker = MADE_BY_LLD;
    }
}

Marks marks_read(const char *path) {
    Marks marks = {0};
    ImageFile file;
    const Image *image = &file.image;
    if (image_file_open(&file, path)) {
        marks.bind_now =
            image_tag(image, DT_FLAGS) & DF_BIND_NOW || image_tag(image, DT_FLAGS_1) & DF_1_NOW;
        read_segments(image, &marks);
        read_sections(image, &marks);
    }
    image_file_close(&file);
    return marks;
}

static bool is_static_tls(Target target, uint64_t type) {
    return (target.machine == EM_X86_64 && type == R_X86_64_TPOFF64) ||
           (target.machine == EM_AARCH64 && type == R_AARCH64_TLS_TPREL) ||
           (target.machine == EM_PPC64 && type == R_PPC64_TPREL64);
}

Indexes marks_static_tls(Arena *arena, const char *path) {
    ImageFile file;
    Relocations relocations =
        image_file_open(&file, path) ? image_relocations(&file.image, false) : (Relocations){0};
    Indexes symbols = {0};
    EACH (entry, relocations)
        if (is_static_tls(file.image.target, ELF64_R_TYPE(entry->r_info)))
            PUSH(arena, &symbols, ELF64_R_SYM(entry->r_info));
    image_file_close(&file);
    return symbols;
}
