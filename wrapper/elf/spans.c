#include "elf/image.h"

#include <stdlib.h>

/* The dynamic string table is left out: it has the names of all imports and pruned libraries. */
static void add_segments(Image *image, Spans *spans) {
    uint64_t names = image_tag(image, DT_STRTAB), names_end = names + image_tag(image, DT_STRSZ);
    EACH (segment, image->segments) {
        uint64_t start = segment->p_vaddr, size = segment->p_filesz;
        uint64_t past = start <= names && names_end <= start + size ? names_end - start : 0;
        bool code = segment->p_flags & PF_X;
        if (segment->p_type == PT_LOAD && past)
            PUSH(image->scratch, spans,
                 (Span){start, segment->p_offset, names - start, true, code, true});
        if (segment->p_type == PT_LOAD)
            PUSH(image->scratch, spans,
                 (Span){start + past, segment->p_offset + past, size - past, true, code, true});
    }
}

/* Unless the file has a fixed address, the loader has to write each pointer, by a relocation. */
static void add_sections(Image *image, size_t names, Spans *spans) {
    static const char *const holders[] = {".rodata*", ".lrodata*", ".data*", ".sdata*", NULL};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(image->elf, names, header.sh_name);
        PUSH(image->scratch, spans,
             (Span){header.sh_addr, header.sh_offset, header.sh_size,
                    .strings = name && text_matches_any(name, holders),
                    .code = header.sh_flags & SHF_EXECINSTR,
                    .pointers = image->header.e_type == ET_EXEC || header.sh_flags & SHF_WRITE ||
                                header.sh_type == SHT_RELA});
    }
}

static int by_address(const void *a, const void *b) {
    uint64_t left = ((const Span *)a)->address, right = ((const Span *)b)->address;
    return (left > right) - (left < right);
}

Spans spans_of(Image *image) {
    Spans spans = {0};
    size_t names = 0;
    if (elf_getshdrstrndx(image->elf, &names) != 0 || names == SHN_UNDEF)
        add_segments(image, &spans);
    else
        add_sections(image, names, &spans);
    if (spans.len)
        qsort(spans.at, spans.len, sizeof(Span), by_address);
    return spans;
}
