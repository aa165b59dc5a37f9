/* Code is not decoded: whatever looks like the address of a string, or the way to one, counts. */
#include "elf/constants.h"
#include "elf/image.h"

#include <endian.h>
#include <string.h>

/* An operand has up to two bytes of opcode before it, and eight of its own. */
enum { CHUNK = 64 << 10, LEAD = 2, TAIL = 8, X86_LEA = 0x8d };

typedef struct {
    Image *image;
    Spans spans;
    uint64_t low, range; /* the addresses that the strings lie between */
    unsigned shift;
    Constant **from;       /* for each piece of that range, the first that ends in it or after it */
    uint64_t entries_left; /* how many more entries of tables to read */
} UseScan;

static void index_strings(UseScan *scan, Constants constants) {
    scan->low = constants.first->address;
    for (const Constant *one = constants.first; one; one = one->next)
        if (one->address + one->len - scan->low > scan->range)
            scan->range = one->address + one->len - scan->low;
    while (scan->range >> scan->shift > constants.count)
        scan->shift++;
    scan->from = NEW_ARRAY(scan->image->scratch, Constant *, constants.count + 1);
    size_t piece = 0;
    for (Constant *one = constants.first; one; one = one->next)
        while (piece <= constants.count &&
               piece <= (one->address + one->len - scan->low) >> scan->shift)
            scan->from[piece++] = one;
}

static void note_address(const UseScan *scan, uint64_t address) {
    if (address - scan->low >= scan->range)
        return;
    Constant *one = scan->from[(address - scan->low) >> scan->shift];
    while (one && one->address + one->len <= address)
        one = one->next;
    if (one && one->address <= address)
        constant_mark_used(one, address - one->address, address - one->address + 1);
}

static uint64_t word_at(const uint8_t *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static uint64_t distance_at(const uint8_t *bytes) {
    return (uint64_t)(int32_t)word_at(bytes);
}

/* Clang turns a static array of strings into their distances from the array's start. */
static void note_table(UseScan *scan, uint64_t table) {
    EACH (span, scan->spans) {
        uint8_t entry[4];
        for (uint64_t at = table;
             span->strings && at - span->address < span->size && scan->entries_left &&
             image_read(scan->image, entry, span->offset + at - span->address, sizeof entry);
             at += sizeof entry) {
            uint64_t string = table + distance_at(entry);
            if (string - span->address >= span->size || string - table < at + 4 - table)
                return;
            note_address(scan, string);
            scan->entries_left--;
        }
    }
}

/* "operand(%rip)", and under -mcmodel=large "movabs $operand@GOTOFF, %reg". */
static void note_operands(UseScan *scan, const uint8_t *code, size_t len, uint64_t address) {
    uint64_t got = image_tag(scan->image, DT_PLTGOT);
    for (size_t i = 0; i < len; i++) {
        const uint8_t *opcode = code + i - LEAD;
        if ((opcode[1] & 0xc7) == 0x05) {
            uint64_t target = address + i + 4 + distance_at(code + i);
            note_address(scan, target);
            if (opcode[0] == X86_LEA && target % 4 == 0)
                note_table(scan, target);
        } else if (!(((opcode[0] & 0xfe) ^ 0x48) | ((opcode[1] & 0xf8) ^ 0xb8))) {
            note_address(scan, got + distance_at(code + i));
        }
    }
}

static bool read_span(UseScan *scan, const Span *span, uint8_t *bytes) {
    bool fixed = scan->image->header.e_type == ET_EXEC;
    for (uint64_t done = 0; done < span->size; done += CHUNK) {
        size_t len = span->size - done < CHUNK + TAIL ? (size_t)(span->size - done) : CHUNK + TAIL;
        memmove(bytes - LEAD, bytes + CHUNK - LEAD, LEAD);
        if (!image_read(scan->image, bytes, span->offset + done, len))
            return false;
        len = len < CHUNK ? len : CHUNK;
        if (span->code)
            note_operands(scan, bytes, len, span->address + done);
        /* At a fixed address, an instruction may have a pointer anywhere in it. */
        for (size_t i = 0; span->pointers && i < len; i += span->code && fixed ? 1 : 4)
            note_address(scan, word_at(bytes + i));
    }
    return true;
}

void constant_uses_find(const char *path, Constants constants) {
    ImageFile file;
    bool known =
        image_file_open(&file, path) && file.image.target.machine == EM_X86_64 && constants.first;
    if (known) {
        UseScan scan = {&file.image, spans_of(&file.image), .entries_left = file.image.size};
        uint8_t *buffer = arena_array(&file.scratch, LEAD + CHUNK + TAIL, 1);
        index_strings(&scan, constants);
        EACH (span, scan.spans)
            if (span->code || span->pointers)
                known = known && read_span(&scan, span, buffer + LEAD);
        known = known && scan.entries_left;
    }
    for (Constant *one = constants.first; one && !known; one = one->next)
        constant_mark_used(one, 0, one->len);
    image_file_close(&file);
}
