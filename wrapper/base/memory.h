/* Arenas, and the vectors and hash maps that live in them. */
#ifndef ASNEEDED_BASE_MEMORY_H
#define ASNEEDED_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * arena.c: Memory that is released all at once. Running out of memory ends the process with
 * status 2.
 */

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

/*
 * arena.c: Growable arrays in an arena. A zeroed vector is empty. Growing one moves its elements.
 */

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }

/* The value is variadic so that it may be a compound literal. It must not read the vector. */
#define PUSH(arena, vec, ...)                                                                      \
    ((vec)->at = vec_reserve(arena, (vec)->at, (vec)->len, &(vec)->cap, sizeof *(vec)->at),        \
     (vec)->at[(vec)->len++] = (__VA_ARGS__))

/* Runs `item` over pointers to the elements of a vector that does not grow meanwhile. */
#define EACH(item, vec)                                                                            \
    for (__typeof__(*(vec).at) *item = (vec).at; (item) && (item) < (vec).at + (vec).len; (item)++)

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef VEC(const char *) Strings;
typedef VEC(size_t) Indexes;

/* Returns the elements, with room for one more. */
void *vec_reserve(Arena *arena, void *elements, size_t len, size_t *cap, size_t size)
    __attribute__((returns_nonnull));

/*
 * map.c: A hash map from strings to pointers. A zeroed Map is empty. Keys are borrowed, not copied.
 */

typedef struct {
    struct MapSlot *slots;
    size_t len, cap;
} Map;

uint64_t hash_text(const char *text);

/* NULL if the key is absent. */
void *map_get(const Map *map, const char *key);
bool map_has(const Map *map, const char *key);
void map_put(Arena *arena, Map *map, const char *key, void *value);

/* Puts the key in, unless it is there. Returns whether it was new. */
bool map_add(Arena *arena, Map *map, const char *key, void *value);

/* One that can grow without the original's doing so. */
Map map_copy(Arena *arena, const Map *map);

#endif
