#include "base/vec.h"

#include <string.h>

void *vec_reserve(Arena *arena, void *elements, size_t len, size_t *cap, size_t size) {
    if (elements && len < *cap)
        return elements;
    *cap = len ? len * 2 : 4;
    void *larger = arena_bytes(arena, *cap * size);
    return elements ? memcpy(larger, elements, len * size) : larger;
}
