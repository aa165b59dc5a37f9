#include "elf/marks.h"

#include "elf/image.h"
#include "os/file.h"

#include <unistd.h>

/* Older <elf.h> lack these. */
enum { NOTE_PROPERTIES = 5 };
static const uint32_t x86_features = 0xc0000002, aarch64_features = 0xc0000000;

static uint32_t word_at(const Image *image, const unsigned char *bytes) {
    uint32_t word = 0;
    for (size_t i = 0; i < 4; i++)
        word = word << 8 | bytes[image->target.big_endian ? i : 3 - i];
    return word;
}

/* Each property is a type, a size, and that many bytes padded to the size of an address. */
static uint32_t features_in(const Image *image, const unsigned char *bytes, size_t size) {
    uint32_t wanted = image->target.machine == EM_AARCH64 ? aarch64_features : x86_features;
    size_t padding = image->target.wide ? 7 : 3;
    for (size_t at = 0; at + 12 <= size;
         at += 8 + ((word_at(image, bytes + at + 4) + padding) & ~padding))
        if (word_at(image, bytes + at) == wanted)
            return word_at(image, bytes + at + 8);
    return 0;
}

static void read_notes(const Image *image, Elf_Data *data, Marks *marks) {
    const unsigned char *bytes = data->d_buf;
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
    Arena scratch = {0};
    Marks marks = {0};
    struct stat status;
    Image image = {&scratch, .fd = file_open(path, &status, &(Error){.arena = &scratch})};
    if (image.fd >= 0) {
        image.size = (uint64_t)status.st_size;
        if (image_open(&image)) {
            const GElf_Phdr *stack = image_segment(&image, PT_GNU_STACK);
            /* Without that segment, the stack is executable on x86-64 but not on the others. */
            marks.executable_stack =
                stack ? stack->p_flags & PF_X : image.target.machine == EM_X86_64;
            marks.bind_now = image_tag(&image, DT_FLAGS) & DF_BIND_NOW ||
                             image_tag(&image, DT_FLAGS_1) & DF_1_NOW;
            read_segments(&image, &marks);
            read_sections(&image, &marks);
        }
        image_close(&image);
        close(image.fd);
    }
    arena_free(&scratch);
    return marks;
}

static bool is_static_tls(Target target, uint64_t type) {
    return (target.machine == EM_X86_64 && type == R_X86_64_TPOFF64) ||
           (target.machine == EM_AARCH64 && type == R_AARCH64_TLS_TPREL) ||
           (target.machine == EM_PPC64 && type == R_PPC64_TPREL64);
}

Indexes marks_static_tls(Arena *arena, const char *path) {
    Arena scratch = {0};
    struct stat status = {0};
    int fd = file_open(path, &status, &(Error){.arena = &scratch});
    Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
    uint64_t size = fd >= 0 && image_open(&image) ? image_tag(&image, DT_RELASZ) : 0;
    Elf_Data *table =
        size ? image_table(&image, image_tag(&image, DT_RELA), size, ELF_T_RELA) : NULL;
    Indexes symbols = {0};
    GElf_Rela entry;
    for (int i = 0; table && gelf_getrela(table, i, &entry); i++)
        if (is_static_tls(image.target, GELF_R_TYPE(entry.r_info)))
            PUSH(arena, &symbols, GELF_R_SYM(entry.r_info));
    image_close(&image);
    if (fd >= 0)
        close(fd);
    arena_free(&scratch);
    return symbols;
}
