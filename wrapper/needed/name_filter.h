/* A set of names, by their symbol_hash. It also passes about one in a thousand of all others. */
#ifndef ASNEEDED_NEEDED_NAME_FILTER_H
#define ASNEEDED_NEEDED_NAME_FILTER_H

#include "elf/symbol.h"

typedef VEC(uint32_t) Hashes;

typedef struct {
    uint64_t *words;
    unsigned shift;
} NameFilter;

NameFilter name_filter_of(Arena *arena, Hashes hashes);

/* Adds those of all that the table defines. It may be NULL. */
void hashes_add_definitions(Arena *arena, Hashes *hashes, const SymbolTable *symbols);

/* The top bits choose a word, and two lower groups a bit of it each. */
static inline uint64_t name_filter_mix(uint32_t hash) {
    return (hash | 1) * 0x9e3779b97f4a7c15U;
}

/* It is asked about every ending of every string. */
static inline bool name_filter_passes(NameFilter filter, uint32_t hash) {
    uint64_t mix = name_filter_mix(hash), word = filter.words[mix >> filter.shift];
    return word >> (mix >> 24 & 63) & word >> (mix >> 30 & 63) & 1;
}

#endif
