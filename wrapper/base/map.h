/* A hash map from strings to pointers. A zeroed Map is empty. Keys are borrowed, not copied. */
#ifndef ASNEEDED_BASE_MAP_H
#define ASNEEDED_BASE_MAP_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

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
