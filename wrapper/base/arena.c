#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

/* Faults on small pages are a quarter of the time that reading many symbol tables takes. */
enum { HUGE_PAGE = 2 << 20, WORTH_HUGE_PAGES = 1 << 20 };

struct Chunk {
    struct Chunk *older;
    size_t mapped; /* 0 if it is from malloc */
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

/* Not from malloc, whose heap would keep the advice, and then grow two megabytes at a touch. */
static struct Chunk *map_huge_pages(size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size = (size + page - 1) / page * page;
    char *start =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    munmap(start, skipped);
    munmap(start + skipped + size, HUGE_PAGE - skipped);
    madvise(start + skipped, size, MADV_HUGEPAGE);
    return (void *)(start + skipped);
}

static char *add_chunk(Arena *arena, size_t size) {
    if (size > PTRDIFF_MAX / 2)
        arena_exhausted();
    size += sizeof(struct Chunk);
    bool huge = LARGEST_SHARED && size >= HUGE_PAGE;
    struct Chunk *chunk = huge ? map_huge_pages(size) : malloc(size);
    if (!chunk)
        arena_exhausted();
    chunk->mapped = huge ? size : 0;
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->size += size;
    return (char *)chunk->data;
}

void *arena_bytes(Arena *arena, size_t size) {
    bool large = LARGEST_SHARED && arena->size >= WORTH_HUGE_PAGES;
    if (size > (large ? HUGE_PAGE / 4 : LARGEST_SHARED))
        return add_chunk(arena, size);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->next || size > arena->left) {
        arena->left = large ? HUGE_PAGE - sizeof(struct Chunk) : CHUNK_SIZE;
        arena->next = add_chunk(arena, arena->left);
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
        if (arena->chunks->mapped)
            munmap(arena->chunks, arena->chunks->mapped);
        else
            free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (Arena){0};
}
