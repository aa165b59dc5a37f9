#include "elf/constants.h"

#include "base/path.h"
#include "elf/image.h"
#include "os/file.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

/* A table of numbers is full of what looks like strings of one or two characters. */
enum { CHUNK = 256 << 10, ASCII = 128, MOST_OF_A_SHORT_STRING = 64 };

typedef struct {
    Arena *arena;
    Constants constants;
    uint8_t *referred_to;
    uint8_t short_strings[ASCII][ASCII]; /* how often each has been seen */
} Reading;

static bool is_name_char(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.' || c == '-' || c == '+' || c == '/' || c == '$';
}

static void add_string(Reading *reading, const char *bytes, size_t end, uint64_t address) {
    size_t start = end - 1;
    while (start && is_name_char(bytes[start - 1]))
        start--;
    uint8_t *seen =
        end - start <= 2 ? &reading->short_strings[(int)bytes[start]][(int)bytes[start + 1]] : NULL;
    if (seen && *seen == MOST_OF_A_SHORT_STRING)
        return;
    bool frequent = seen && ++*seen == MOST_OF_A_SHORT_STRING;
    PUSH(reading->arena, &reading->constants.all,
         (Constant){text_slice(reading->arena, bytes + start, end - start), address + start,
                    !start || !isprint((unsigned char)bytes[start - 1]), frequent});
}

/* Whether any of these eight bytes may be a NUL that follows the character of a name. */
static bool may_end_name(const char *bytes) {
    const uint64_t low = 0x0101010101010101U, high = low << 7;
    uint64_t word = 0, before = 0;
    memcpy(&word, bytes, sizeof word);
    memcpy(&before, bytes - 1, sizeof before);
    return (word - low) & ~word & ~before & (before << 1 | before << 2) & high;
}

static void add_chunk(Reading *reading, const char *bytes, size_t len, uint64_t address) {
    for (size_t i = 1; i < len;) {
        size_t end = i + 8 < len ? i + 8 : len;
        for (i = end == len || may_end_name(bytes + i) ? i : end; i < end; i++)
            if (!bytes[i] && is_name_char(bytes[i - 1]))
                add_string(reading, bytes, i, address);
    }
}

static void add_strings(Reading *reading, Image *image, uint64_t address, uint64_t offset,
                        uint64_t size) {
    Constants *constants = &reading->constants;
    constants->low = constants->high && constants->low < address ? constants->low : address;
    constants->high = constants->high > address + size ? constants->high : address + size;
    char *bytes = arena_bytes(image->scratch, size < CHUNK ? size : CHUNK);
    for (uint64_t done = 0; done < size;) {
        size_t len = size - done < CHUNK ? (size_t)(size - done) : CHUNK;
        if (!image_read(image, bytes, offset + done, len))
            return;
        add_chunk(reading, bytes, len, address + done);
        /* The next chunk starts ahead of a name that this one has cut. */
        size_t next = len - 1;
        while (next && is_name_char(bytes[next]))
            next--;
        done += next && len == CHUNK ? next : len;
    }
}

/* The dynamic string table is left out: it has the names of all imports and pruned libraries. */
static void read_segments(Reading *reading, Image *image) {
    uint64_t names = image_tag(image, DT_STRTAB), names_end = names + image_tag(image, DT_STRSZ);
    EACH (segment, image->segments) {
        uint64_t start = segment->p_vaddr, size = segment->p_filesz;
        uint64_t past = start <= names && names_end <= start + size ? names_end - start : 0;
        if (segment->p_type == PT_LOAD && past)
            add_strings(reading, image, start, segment->p_offset, names - start);
        if (segment->p_type == PT_LOAD)
            add_strings(reading, image, start + past, segment->p_offset + past, size - past);
    }
}

static void read_strings(Reading *reading, Image *image) {
    static const char *const holders[] = {".rodata*", ".lrodata*", ".data*", ".sdata*", NULL};
    size_t names = 0;
    if (elf_getshdrstrndx(image->elf, &names) != 0 || names == SHN_UNDEF) {
        read_segments(reading, image);
        return;
    }
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(image->elf, names, header.sh_name) : NULL;
        if (name && header.sh_type == SHT_PROGBITS && text_matches_any(name, holders))
            add_strings(reading, image, header.sh_addr, header.sh_offset, header.sh_size);
    }
}

static void note_reference(Reading *reading, uint64_t address) {
    uint64_t offset = address - reading->constants.low;
    if (offset < reading->constants.high - reading->constants.low)
        reading->referred_to[offset / 8] |= (uint8_t)(1 << offset % 8);
}

/* Any four bytes may be an address, and in code the distance to one from their own end. */
static void find_references(Reading *reading, Image *image) {
    if (image->target.machine != EM_X86_64)
        return;
    uint64_t range = reading->constants.high - reading->constants.low;
    reading->referred_to =
        range < image->size * 2 ? arena_array(reading->arena, range / 8 + 1, 1) : NULL;
    EACH (segment, image->segments) {
        if (segment->p_type != PT_LOAD || !segment->p_filesz || !reading->referred_to)
            continue;
        const Elf_Data *data = image_table(image, segment->p_vaddr, segment->p_filesz, ELF_T_BYTE);
        if (!data)
            reading->referred_to = NULL;
        bool code = segment->p_flags & PF_X;
        bool absolute = !code || image->header.e_type == ET_EXEC;
        for (size_t i = 0; data && i + 4 <= data->d_size; i += code ? 1 : 4) {
            uint32_t word = 0;
            memcpy(&word, (const char *)data->d_buf + i, sizeof word);
            word = le32toh(word);
            if (absolute)
                note_reference(reading, word);
            if (code)
                note_reference(reading, segment->p_vaddr + i + 4 + (uint64_t)(int32_t)word);
        }
    }
}

static void read_image(Reading *reading, const char *path, void (*step)(Reading *, Image *)) {
    Arena scratch = {0};
    struct stat status;
    int fd = file_open(path, &status, &(Error){.arena = &scratch});
    if (fd >= 0) {
        Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
        if (image_open(&image))
            step(reading, &image);
        image_close(&image);
        close(fd);
    }
    arena_free(&scratch);
}

Constants constants_read(Arena *arena, const char *path) {
    Reading reading = {.arena = arena};
    read_image(&reading, path, read_strings);
    return reading.constants;
}

const uint8_t *constants_referred_to(Arena *arena, const char *path, const Constants *constants) {
    Reading reading = {arena, .constants = *constants};
    read_image(&reading, path, find_references);
    return reading.referred_to;
}

Strings constants_libraries(Arena *arena, const Constants *constants) {
    Strings names = {0};
    EACH (constant, constants->all)
        if (constant->whole && strstr(path_base(constant->text), ".so"))
            PUSH(arena, &names, path_base(constant->text));
    return names;
}
