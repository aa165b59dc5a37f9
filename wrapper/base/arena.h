/* Memory that is released all at once. Running out of memory ends the process with status 2. */
#ifndef ASNEEDED_BASE_ARENA_H
#define ASNEEDED_BASE_ARENA_H

#include <stddef.h>

/* A zeroed Arena is empty and ready. One thread may use it at a time. */
typedef struct {
    struct Chunk *chunks;
    char *next;
    size_t left;
    size_t size; /* of all its chunks */
} Arena;

/* Says that there is no more memory, and ends the process. */
_Noreturn void arena_exhausted(void);

/* Names a file that must not outlive that, or none. The string has to last. */
void arena_delete_if_exhausted(const char *path);

/* Uninitialised bytes, aligned for any type that this program uses. */
void *arena_bytes(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* A zeroed array. */
void *arena_array(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes `arena` the owner of all that `donor` has handed out, and leaves `donor` empty. */
void arena_adopt(Arena *arena, Arena *donor);

void arena_free(Arena *arena);

#define NEW(arena, type) ((type *)arena_array(arena, 1, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

#endif
