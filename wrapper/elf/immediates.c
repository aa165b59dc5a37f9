/*
 * An optimising compiler does not always keep a short string in one piece. For
 * std::string("start_hook"), or char name[] = "start_hook", it writes
 *
 *   movabs $0x6f685f7472617473, %rax      "start_ho"
 *   movw   $0x6b6f, 24(%rsp)              "ok"
 *
 * and gcc loads the start of a longer one from 16-byte constants that have no NUL. The code is not
 * decoded. Whatever looks like such an instruction is a piece, and pieces that lie close together
 * are joined in each way that could be meant. A wrong guess is harmless unless it is a real name.
 */
#include "base/memory.h"
#include "elf/constants.h"
#include "elf/image.h"

enum {
    CHUNK = 64 << 10,
    LEAD = 4,  /* bytes before an opcode that are looked at */
    TAIL = 16, /* and after it */
    LARGEST_GAP = 96,
    NEIGHBOURS = 5, /* on each side of a name's first piece */
    MOST_GUESSES = 128,
    MOST_PIECES = 5,
    SHORTEST_NAME = 3,
    LONGEST_PIECE = 32,
    REMEMBERED = 1 << 15,
};

typedef struct {
    uint64_t address;
    uint8_t len;
    bool ends; /* a NUL follows its characters */
    char text[LONGEST_PIECE];
} Piece;

typedef struct {
    Image *image;
    Spans spans;
    bool in_names[256];
    VEC(Piece) group; /* the latest pieces, with no large gap between them */
    uint64_t *recent; /* the hashes of names that have been given. One may be given twice */
    Buffer names;
    size_t first, last,
        guesses; /* for the current name: its possible pieces, and the guesses that are left */
} Assembly;

/* A store may overlap the one before it. clang writes "start_ho" and "art_hook". */
static void extend(Assembly *assembly, char *name, size_t len, unsigned used, const Piece *latest,
                   int room) {
    name[len] = '\0';
    uint64_t hash = hash_text(name), *recent = &assembly->recent[hash % REMEMBERED];
    if (len >= SHORTEST_NAME && *recent != hash) {
        *recent = hash;
        buffer_bytes(&assembly->names, name, len + 1);
    }
    for (size_t i = assembly->first; i < assembly->last && room && !latest->ends; i++) {
        const Piece *piece = &assembly->group.at[i];
        unsigned bit = 1U << (i - assembly->first);
        /* The stores get narrower towards the end, and two narrow ones would have been one. */
        if (used & bit || piece->len > latest->len || (piece->len == latest->len && piece->len < 4))
            continue;
        for (size_t overlap = piece->len; overlap-- > 0 && assembly->guesses;) {
            if (memcmp(name + len - overlap, piece->text, overlap) != 0)
                continue;
            assembly->guesses--;
            memcpy(name + len, piece->text + overlap, piece->len - overlap);
            extend(assembly, name, len + piece->len - overlap, used | bit, piece, room - 1);
        }
    }
}

static void join_group(Assembly *assembly) {
    char name[(2 * NEIGHBOURS + 1) * LONGEST_PIECE + 1];
    for (size_t i = 0; i < assembly->group.len; i++) {
        const Piece *head = &assembly->group.at[i];
        assembly->first = i > NEIGHBOURS ? i - NEIGHBOURS : 0;
        assembly->last =
            i + NEIGHBOURS < assembly->group.len ? i + NEIGHBOURS + 1 : assembly->group.len;
        assembly->guesses = MOST_GUESSES;
        memcpy(name, head->text, head->len);
        /* Short chains first, in case the guesses run out. */
        for (int room = 1; head->len >= 2 && room < MOST_PIECES; room++)
            extend(assembly, name, head->len, 1U << (i - assembly->first), head, room);
    }
    assembly->group.len = 0;
}

/* A piece has only the characters of names, and then only NULs. */
static void add_piece(Assembly *assembly, const uint8_t *bytes, size_t size, size_t least,
                      uint64_t address) {
    size_t len = 0;
    while (len < size && assembly->in_names[bytes[len]])
        len++;
    for (size_t i = len; i < size; i++)
        if (bytes[i])
            return;
    if (len < least)
        return;
    if (assembly->group.len &&
        address - assembly->group.at[assembly->group.len - 1].address > LARGEST_GAP)
        join_group(assembly);
    /* "mov $0x6b6f, %eax" is for a store of two bytes, and ends nothing. */
    Piece piece = {address, (uint8_t)len, .ends = len < size && (len & (len - 1))};
    memcpy(piece.text, bytes, len);
    PUSH(assembly->image->scratch, &assembly->group, piece);
}

static void add_constant(Assembly *assembly, uint64_t target, size_t size, uint64_t address) {
    uint8_t bytes[LONGEST_PIECE];
    EACH (span, assembly->spans)
        if (span->strings && target - span->address < span->size &&
            image_read(assembly->image, bytes, span->offset + target - span->address, size))
            add_piece(assembly, bytes, size, size / 2, address);
}

/* The length of a memory operand, from its ModRM byte; or 0 if it is none that a store would use.
 */
static size_t operand_length(const uint8_t *modrm) {
    unsigned mode = modrm[0] >> 6, base = modrm[0] & 7;
    if (mode == 3 || modrm[0] & 0x38)
        return 0;
    return (size_t)1 + (base == 4) + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static void read_instruction(Assembly *assembly, const uint8_t *code, uint64_t address) {
    size_t operand = 0;
    if ((code[0] & 0xf8) == 0xb8) { /* mov $imm, %reg */
        add_piece(assembly, code + 1, (code[-1] & 0xfe) == 0x48 ? 8 : 4, 1, address);
    } else if (code[0] == 0xc7 && (operand = operand_length(code + 1))) { /* mov $imm, memory */
        bool narrow = code[-1] == 0x66 || (code[-1] == 0x41 && code[-2] == 0x66);
        add_piece(assembly, code + 1 + operand, narrow ? 2 : 4, 1, address);
    } else if (code[0] == 0xc6 && (operand = operand_length(code + 1))) {
        add_piece(assembly, code + 1 + operand, 1, 1, address);
    } else if ((code[0] == 0x6f || code[0] == 0x28 || code[0] == 0x10) && (code[1] & 0xc7) == 5 &&
               (code[-1] == 0x0f || code[-2] == 0xc5)) { /* a vector load from constant(%rip) */
        int32_t distance = (int32_t)image_word(assembly->image, (const char *)code + 2);
        bool wide = code[-2] == 0xc5 && code[-1] & 4;
        add_constant(assembly, address + 6 + (uint64_t)distance, wide ? 32 : 16, address);
    }
}

/* Nearly all of the code is passed over on its first two bytes, with one predictable branch. */
static const bool *starts_of_pieces(const Assembly *assembly) {
    bool *starts = NEW_ARRAY(assembly->image->scratch, bool, 1 << 16);
    for (unsigned second = 0; second < 256; second++) {
        bool *opcodes = starts + ((size_t)second << 8);
        memset(opcodes + 0xb8, assembly->in_names[second], 8);
        opcodes[0xc6] = opcodes[0xc7] = operand_length(&(uint8_t){(uint8_t)second}) > 0;
        opcodes[0x10] = opcodes[0x28] = opcodes[0x6f] = (second & 0xc7) == 5;
    }
    return starts;
}

static void read_code(Assembly *assembly, const bool *starts, const Span *span, uint8_t *bytes) {
    for (uint64_t done = 0; done < span->size; done += CHUNK) {
        size_t len = span->size - done < CHUNK + TAIL ? (size_t)(span->size - done) : CHUNK + TAIL;
        memmove(bytes - LEAD, bytes + CHUNK - LEAD, LEAD);
        if (!image_read(assembly->image, bytes, span->offset + done, len))
            break;
        memset(bytes + len, 0, TAIL);
        size_t end = len < CHUNK ? len : CHUNK;
#pragma GCC unroll 8
        for (size_t i = 0; i < end; i++)
            if (starts[bytes[i] | (size_t)bytes[i + 1] << 8])
                read_instruction(assembly, bytes + i, span->address + done + i);
    }
    join_group(assembly);
}

Bytes constants_in_code(Arena *arena, const char *path) {
    ImageFile file;
    Assembly assembly = {&file.image, .names.arena = &file.scratch};
    for (int c = 1; c < 128; c++)
        assembly.in_names[c] = constants_is_name_character(c);
    if (image_file_open(&file, path) && file.image.target.machine == EM_X86_64) {
        uint8_t *buffer = arena_array(&file.scratch, LEAD + CHUNK + 2 * TAIL, 1);
        assembly.recent = NEW_ARRAY(&file.scratch, uint64_t, REMEMBERED);
        assembly.spans = spans_of(&file.image);
        const bool *starts = starts_of_pieces(&assembly);
        EACH (span, assembly.spans)
            if (span->code)
                read_code(&assembly, starts, span, buffer + LEAD);
    }
    Bytes names = {text_slice(arena, buffer_text(&assembly.names), assembly.names.len),
                   assembly.names.len};
    image_file_close(&file);
    return names;
}
