#include "base/memory.h"

#include <string.h>

struct MapSlot {
    const char *key;
    void *value;
    uint64_t hash;
};

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

uint64_t hash_text(const char *text) {
    size_t len = strlen(text);
    uint64_t hash = len;
    uint64_t word = 0;
    for (; len >= sizeof word; len -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; len > 0; len--)
        word = word << 8 | (unsigned char)*text++;
    return mix(mix(hash, word), 0);
}

static struct MapSlot *find_slot(const Map *map, const char *key, uint64_t hash) {
    for (size_t i = (size_t)hash;; i++) {
        struct MapSlot *slot = &map->slots[i & (map->cap - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(Arena *arena, Map *map) {
    Map larger = {.len = map->len, .cap = map->cap ? map->cap * 4 : 16};
    larger.slots = NEW_ARRAY(arena, struct MapSlot, larger.cap);
    for (size_t i = 0; i < map->cap; i++)
        if (map->slots[i].key)
            *find_slot(&larger, map->slots[i].key, map->slots[i].hash) = map->slots[i];
    *map = larger;
}

/* The key's slot, which starts out with `value` if the key is new. */
static struct MapSlot *claim(Arena *arena, Map *map, const char *key, void *value) {
    if (map->len * 3 >= map->cap * 2)
        grow(arena, map);
    uint64_t hash = hash_text(key);
    struct MapSlot *slot = find_slot(map, key, hash);
    if (!slot->key) {
        *slot = (struct MapSlot){key, value, hash};
        map->len++;
    }
    return slot;
}

void *map_get(const Map *map, const char *key) {
    return map->len ? find_slot(map, key, hash_text(key))->value : NULL;
}

bool map_has(const Map *map, const char *key) {
    return map->len && find_slot(map, key, hash_text(key))->key;
}

void map_put(Arena *arena, Map *map, const char *key, void *value) {
    claim(arena, map, key, value)->value = value;
}

bool map_add(Arena *arena, Map *map, const char *key, void *value) {
    size_t before = map->len;
    claim(arena, map, key, value);
    return map->len > before;
}

Map map_copy(Arena *arena, const Map *map) {
    size_t size = map->cap * sizeof *map->slots;
    return (Map){size ? memcpy(arena_bytes(arena, size), map->slots, size) : NULL, map->len,
                 map->cap};
}
