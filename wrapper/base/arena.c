#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* AddressSanitizer sees an overrun only if each allocation is a block of its own. */
#if defined(__SANITIZE_ADDRESS__)
#define LARGEST_SHARED 0
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LARGEST_SHARED 0
#endif
#endif
#ifndef LARGEST_SHARED
#define LARGEST_SHARED 4096
#endif

enum { CHUNK_SIZE = 32768, ALIGNMENT = 8 };

struct Chunk {
    struct Chunk *older;
    uint64_t data[];
};

/* The program's one variable: any allocation can be the last, and none can return an error. */
static const char *unjudged_file;

void arena_delete_if_exhausted(const char *path) {
    unjudged_file = path;
}

void arena_exhausted(void) {
    fputs("asneeded: error: out of memory\n", stderr);
    if (unjudged_file && unlink(unjudged_file) == 0)
        fputs("asneeded: note: the output could not be judged, and is deleted\n", stderr);
    _Exit(2);
}

static char *add_chunk(Arena *arena, size_t size) {
    struct Chunk *chunk = size < PTRDIFF_MAX / 2 ? malloc(sizeof *chunk + size) : NULL;
    if (!chunk)
        arena_exhausted();
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->size += size;
    return (char *)chunk->data;
}

void *arena_bytes(Arena *arena, size_t size) {
    if (size > LARGEST_SHARED)
        return add_chunk(arena, size);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->next || size > arena->left) {
        arena->next = add_chunk(arena, CHUNK_SIZE);
        arena->left = CHUNK_SIZE;
    }
    char *bytes = arena->next;
    arena->next += size;
    arena->left -= size;
    return bytes;
}

void *arena_array(Arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        arena_exhausted();
    return memset(arena_bytes(arena, total), 0, total);
}

void arena_adopt(Arena *arena, Arena *donor) {
    struct Chunk **end = &donor->chunks;
    while (*end)
        end = &(*end)->older;
    *end = arena->chunks;
    arena->chunks = donor->chunks;
    arena->size += donor->size;
    *donor = (Arena){0};
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        struct Chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (Arena){0};
}

void *vec_reserve(Arena *arena, void *elements, size_t len, size_t *cap, size_t size) {
    if (elements && len < *cap)
        return elements;
    *cap = len ? len * 2 : 4;
    void *larger = arena_bytes(arena, *cap * size);
    return elements ? memcpy(larger, elements, len * size) : larger;
}
