#include "needed/traits.h"

NameFilter name_filter_of(Arena *arena, Hashes hashes) {
    NameFilter filter = {.shift = 58};
    while (filter.shift > 38 && (size_t)1 << (64 - filter.shift) < hashes.len)
        filter.shift--;
    filter.words = NEW_ARRAY(arena, uint64_t, (size_t)1 << (64 - filter.shift));
    EACH (hash, hashes) {
        uint64_t mix = name_filter_mix(*hash);
        filter.words[mix >> filter.shift] |= 1ULL << (mix >> 24 & 63) | 1ULL << (mix >> 30 & 63);
    }
    return filter;
}

void hashes_add_definitions(Arena *arena, Hashes *hashes, const SymbolTable *symbols) {
    if (symbols)
        EACH (symbol, symbols->all)
            if (symbol->flags & SYMBOL_DEFINED)
                PUSH(arena, hashes, symbol->hash);
}
