/*
 * Since LLVM 5, bitcode ends with a symbol table for linkers and the strings that it points into.
 * Each is a top-level block that holds one blob, so no intermediate code has to be decoded:
 *
 *   word 0    the block's id in bits 2 to 9
 *   word 1    how many words follow
 *   2 words   an abbreviation, and a record that gives the blob's length
 *   the blob, padded to a word, and one word that ends the block
 */
#include "elf/object_file.h"

enum {
    STRINGS_BLOCK = 23,
    SYMBOLS_BLOCK = 25,
    BLOB_LENGTH_BIT = 24,
    SYMBOL_RANGE_AT = 28,
    SYMBOL_SIZE = 24,
    SYMBOL_FLAGS_AT = 20,
};

enum {
    IS_HIDDEN = 1 << 0,
    IS_UNDEFINED = 1 << 3,
    IS_WEAK = 1 << 4,
    IS_COMMON = 1 << 5,
    IS_GLOBAL = 1 << 10,
    IS_INTRINSIC = 1 << 11,
};

/* Little-endian, and zero beyond the end. */
static uint32_t word_at(Bytes bytes, uint64_t offset) {
    uint32_t word = 0;
    for (unsigned i = 0; i < 4 && offset + i < bytes.len; i++)
        word |= (uint32_t)(unsigned char)bytes.data[offset + i] << (8 * i);
    return word;
}

static Bytes part_of(Bytes bytes, uint64_t offset, uint64_t len) {
    bool inside = bytes.data && offset <= bytes.len && len <= bytes.len - offset;
    return inside ? (Bytes){bytes.data + offset, (size_t)len} : (Bytes){0};
}

/* The length comes in 6-bit pieces, of which the top bit says that another follows. */
static Bytes blob_of(Bytes block) {
    uint64_t bits = word_at(block, 0) | (uint64_t)word_at(block, 4) << 32;
    uint64_t len = 0;
    for (unsigned at = BLOB_LENGTH_BIT, shift = 0; at + 6 <= 64; at += 6, shift += 5) {
        len |= (bits >> at & 31) << shift;
        if (!(bits >> at & 32))
            return part_of(block, at + 6 <= 32 ? 4 : 8, len);
    }
    return (Bytes){0};
}

static Bytes find_blob(Bytes file, unsigned id) {
    for (uint64_t at = BITCODE_MAGIC_SIZE; at + 8 <= file.len;) {
        uint64_t len = (uint64_t)word_at(file, at + 4) * 4;
        if ((word_at(file, at) >> 2 & 0xff) == id)
            return blob_of(part_of(file, at + 8, len));
        at += 8 + len;
    }
    return (Bytes){0};
}

static uint32_t convert_flags(uint32_t flags) {
    uint32_t kind = flags & IS_COMMON ? SYMBOL_COMMON : flags & IS_UNDEFINED ? 0 : SYMBOL_DEFINED;
    return kind | (flags & IS_WEAK ? SYMBOL_WEAK : 0) | (flags & IS_HIDDEN ? SYMBOL_HIDDEN : 0);
}

bool bitcode_has_magic(const char *bytes) {
    return memcmp(bytes, "BC\xc0\xde", BITCODE_MAGIC_SIZE) == 0;
}

bool bitcode_read(Arena *arena, const char *bytes, size_t size, Symbols *symbols) {
    Bytes strings = find_blob((Bytes){bytes, size}, STRINGS_BLOCK);
    Bytes table = find_blob((Bytes){bytes, size}, SYMBOLS_BLOCK);
    Bytes entries = part_of(table, word_at(table, SYMBOL_RANGE_AT),
                            (uint64_t)word_at(table, SYMBOL_RANGE_AT + 4) * SYMBOL_SIZE);
    Symbols found = {0};
    size_t name_bytes = 0;
    for (size_t at = 0; at < entries.len; at += SYMBOL_SIZE) {
        Bytes name = part_of(strings, word_at(entries, at), word_at(entries, at + 4));
        uint32_t flags = word_at(entries, at + SYMBOL_FLAGS_AT);
        /* Real names do not overlap, so together they are no longer than the file. */
        if (!name.data || (name_bytes += name.len) > size)
            return false;
        if (!(flags & IS_GLOBAL) || flags & IS_INTRINSIC)
            continue;
        const char *text = text_slice(arena, name.data, name.len);
        PUSH(arena, &found, symbol_named(text, convert_flags(flags)));
    }
    *symbols = found;
    return entries.data;
}
