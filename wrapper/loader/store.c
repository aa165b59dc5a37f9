#include "loader/store.h"

#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *path;
    Binary *binary;
    uint64_t size;
} Pending;

typedef struct {
    bool with_symbols;
    VEC(Pending) files;
} ReadBatch;

Store store_like(const Store *store, Arena *arena) {
    return (Store){arena, store->sysroot, store->with_symbols, .layers = store->layers};
}

Overlay *store_overlay(Store *store) {
    if (!store->overlay.arena)
        store->overlay = (Overlay){store->arena, store->sysroot, .layers = store->layers};
    return &store->overlay;
}

/* The kernel would follow a symlink out of the sysroot, and knows nothing of staged files. */
static bool is_as_kernel_sees(const Store *store) {
    return !store->sysroot && !store->layers.len;
}

const char *store_real_path(Store *store, const char *path) {
    if (!is_as_kernel_sees(store))
        return overlay_real_path(store_overlay(store), path);
    const char *known = map_get(&store->real_paths, path);
    if (known || map_has(&store->real_paths, path))
        return known;
    const char *real = file_real_path(store->arena, path);
    char *kept = real ? text_copy(store->arena, real) : NULL;
    map_put(store->arena, &store->real_paths, text_copy(store->arena, path), kept);
    return kept;
}

const char *store_installed_path(Store *store, const char *path) {
    return store->layers.len ? overlay_installed_path(store_overlay(store), path)
                             : store_real_path(store, path);
}

const char *store_openable(Store *store, const char *path) {
    const char *real = is_as_kernel_sees(store) ? path : store_real_path(store, path);
    return real ? real : "";
}

bool store_is_loop(const Store *store, const char *path) {
    return store->loops.len && map_has(&store->loops, path);
}

static Binary *read_once(Store *store, const char *path) {
    const char *real = store_openable(store, path);
    struct stat status;
    if (!*real || stat(real, &status) != 0) {
        if (*path && errno == ELOOP)
            map_put(store->arena, &store->loops, path, NULL);
        return NULL;
    }
    const char *identity = file_identity(store->arena, &status);
    Binary *binary = map_get(&store->by_identity, identity);
    if (!binary) {
        binary = store->lazy ? binary_read_lazily(store->arena, real)
                             : binary_read(store->arena, real, store->with_symbols);
        map_put(store->arena, &store->by_identity, identity, binary);
    }
    return binary;
}

const Binary *store_binary(Store *store, const char *path) {
    Binary *binary = map_get(&store->by_path, path);
    if (!binary && !map_has(&store->by_path, path)) {
        path = text_copy(store->arena, path);
        binary = read_once(store, path);
        map_put(store->arena, &store->by_path, path, binary);
    }
    return binary;
}

const Binary *store_named(Store *store, const char *path, Strings *errors) {
    const Binary *binary = store_binary(store, path);
    if (binary && !binary_is_unjudgeable(binary, true))
        return binary;
    PUSH(store->arena, errors,
         text_format(store->arena, "%s %s", path, binary ? binary->problem : "does not exist"));
    return NULL;
}

Walk store_walk(Store *store, Strings paths) {
    Walk walk = walk_paths(store->arena, store_overlay(store), paths);
    store_preload(store, walk.files.at, walk.files.len);
    EACH (file, walk.files) {
        const Binary *binary = store_binary(store, file->path);
        if (binary_is_unjudgeable(binary, file->named))
            PUSH(store->arena, &walk.errors,
                 text_format(store->arena, "%s %s", file->path, binary->problem));
    }
    return walk;
}

void store_carry_over(Store *store, const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        map_put(store->arena, &store->by_identity, file_identity(store->arena, &status),
                map_get(&store->by_path, path));
}

static void read_pending(Arena *arena, void *context, size_t index) {
    const ReadBatch *batch = context;
    Pending *file = &batch->files.at[index];
    *file->binary = *binary_read(arena, file->path, batch->with_symbols);
}

static int largest_first(const void *a, const void *b) {
    uint64_t left = ((const Pending *)a)->size, right = ((const Pending *)b)->size;
    return (left < right) - (left > right);
}

void store_preload(Store *store, const WalkedFile *files, size_t count) {
    Arena *arena = store->arena;
    ReadBatch batch = {.with_symbols = store->with_symbols};
    for (size_t i = 0; i < count; i++) {
        Binary *binary = map_get(&store->by_identity, files[i].identity);
        if (!binary) {
            binary = NEW(arena, Binary);
            map_put(arena, &store->by_identity, files[i].identity, binary);
            PUSH(arena, &batch.files,
                 (Pending){store_openable(store, files[i].path), binary, files[i].size});
        }
        map_put(arena, &store->by_path, files[i].path, binary);
    }
    if (batch.with_symbols && batch.files.len)
        qsort(batch.files.at, batch.files.len, sizeof(Pending), largest_first);
    parallel_for(arena, batch.files.len, read_pending, &batch);
}

bool store_has_directory(Store *store, const char *path) {
    if (!map_has(&store->directories, path)) {
        char *key = text_copy(store->arena, path);
        bool exists = file_is_directory(store_openable(store, path));
        map_put(store->arena, &store->directories, key, exists ? key : NULL);
    }
    return map_get(&store->directories, path);
}
