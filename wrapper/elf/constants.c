#include "elf/constants.h"

#include "base/text.h"
#include "elf/image.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>

enum { CHUNK = 64 << 10, ASCII = 128 };

/*
 * A table of numbers is full of what looks like strings of one or two characters. Only so many of
 * each are listed, and the last stands for the rest.
 */
enum { LONGEST_BY_CHANCE = 2, MOST_OF_A_SHORT_STRING = 64 };

typedef struct {
    Arena *arena;
    Constants constants;
    Constant **end;
    bool in_names[256];
    uint8_t short_strings[ASCII][ASCII]; /* how often each has been seen */
} ConstantReader;

bool constants_is_name_character(int c) {
    return isalnum(c) || strchr("_.-+/$", c);
}

static uint8_t *uses_of(Constant *constant) {
    return (uint8_t *)constant->text + constant->len + 1;
}

bool constant_is_used(const Constant *constant, size_t skipped) {
    return (uint8_t)constant->text[constant->len + 1 + skipped / 8] >> skipped % 8 & 1;
}

void constant_mark_used(Constant *constant, size_t from, size_t to) {
    for (; from < to; from++)
        uses_of(constant)[from / 8] |= (uint8_t)(1 << from % 8);
}

static void add_string(ConstantReader *reading, const uint8_t *bytes, size_t end,
                       uint64_t address) {
    size_t start = end - 1;
    while (start && reading->in_names[bytes[start - 1]])
        start--;
    size_t len = end - start;
    uint8_t *seen =
        len <= LONGEST_BY_CHANCE ? &reading->short_strings[bytes[start]][bytes[start + 1]] : NULL;
    if (seen && *seen == MOST_OF_A_SHORT_STRING)
        return;
    size_t size = sizeof(Constant) + len + 1 + (len + 7) / 8;
    Constant *constant = arena_array(reading->arena, size, 1);
    constant->address = address + start;
    constant->len = (uint32_t)len;
    constant->whole = !start || !isprint(bytes[start - 1]);
    memcpy(constant->text, bytes + start, len);
    /* Of `char names[][4] = {"sin", "cos"}`, code has only the first address. */
    constant_mark_used(constant, 0,
                       !seen                               ? constant->whole
                       : ++*seen == MOST_OF_A_SHORT_STRING ? len
                                                           : 0);
    *reading->end = constant;
    reading->end = &constant->next;
    reading->constants.count++;
}

/* The top bit of each of these eight bytes that is a NUL, and follows one from '$' to 0x7f. */
static uint64_t possible_ends(const uint8_t *bytes) {
    const uint64_t each = 0x0101010101010101U, low = each * 0x7f;
    uint64_t word = 0, before = 0;
    memcpy(&word, bytes, sizeof word);
    memcpy(&before, bytes - 1, sizeof before);
    return le64toh(~(((word & low) + low) | word | before | low) &
                   ((before & low) + each * (0x80 - '$')));
}

static void add_strings(ConstantReader *reading, Image *image, const Span *span) {
    uint8_t *bytes = arena_bytes(image->scratch, (span->size < CHUNK ? span->size : CHUNK) + 8);
    for (uint64_t done = 0; done < span->size;) {
        size_t len = span->size - done < CHUNK ? (size_t)(span->size - done) : CHUNK;
        if (!image_read(image, bytes, span->offset + done, len))
            return;
        memset(bytes + len, 0xff, 8);
        for (size_t i = 1; i < len; i += 8) {
            for (uint64_t ends = possible_ends(bytes + i); ends; ends &= ends - 1) {
                size_t end = i + (size_t)__builtin_ctzll(ends) / 8;
                if (reading->in_names[bytes[end - 1]])
                    add_string(reading, bytes, end, span->address + done);
            }
        }
        /* The next chunk starts ahead of a name that this one has cut. */
        size_t next = len - 1;
        while (next && reading->in_names[bytes[next]])
            next--;
        done += next && len == CHUNK ? next : len;
    }
}

Constants constants_read(Arena *arena, const char *path) {
    ConstantReader reading = {arena, .end = &reading.constants.first};
    for (int c = 1; c < ASCII; c++)
        reading.in_names[c] = constants_is_name_character(c);
    ImageFile file;
    Spans spans = image_file_open(&file, path) ? spans_of(&file.image) : (Spans){0};
    EACH (span, spans)
        if (span->strings)
            add_strings(&reading, &file.image, span);
    image_file_close(&file);
    return reading.constants;
}

Bytes constants_segment(Arena *arena, const char *path) {
    ImageFile file;
    const GElf_Phdr *found = NULL;
    bool after_code = false;
    if (image_file_load(&file, path)) {
        EACH (segment, file.image.segments) {
            if (segment->p_type == PT_LOAD && segment->p_flags == PF_R && after_code)
                found = segment;
            after_code = segment->p_type == PT_LOAD && segment->p_flags & PF_X;
        }
    }
    const char *bytes =
        found ? image_file_bytes(&file.image, arena, found->p_offset, found->p_filesz) : NULL;
    Bytes segment = {bytes, bytes ? (size_t)found->p_filesz : 0};
    image_file_close(&file);
    return segment;
}

Strings constants_libraries(Arena *arena, Constants constants) {
    Strings names = {0};
    for (const Constant *constant = constants.first; constant; constant = constant->next)
        if (constant->whole && strstr(path_base(constant->text), ".so"))
            PUSH(arena, &names, path_base(constant->text));
    return names;
}
