#include "loader/loader.h"

#include "loader/search.h"
#include "os/file.h"

Loader loader_like(const Loader *loader, Arena *arena) {
    return (Loader){
        .store = store_like(&loader->store, arena),
        .library_path = loader->library_path,
        .ignore_cache = loader->ignore_cache,
    };
}

Platform *loader_platform(Arena *scratch, Loader *loader, const Binary *binary) {
    EACH (known, loader->platforms)
        if (platform_loads(scratch, *known, binary))
            return *known;
    Platform *platform = platform_describe(&loader->store, binary);
    PUSH(loader->store.arena, &loader->platforms, platform);
    return platform;
}

static void add_libraries(Arena *scratch, Loader *loader, const char *path, Map *names,
                          WalkedFiles *libraries) {
    Store *store = &loader->store;
    Loaded user = {.found = {.path = path, .binary = store_binary(store, path)}};
    if (!binary_is_dynamic(user.found.binary))
        return;
    Search search = search_start(scratch, loader);
    search.platform = loader_platform(scratch, loader, user.found.binary);
    EACH (dependency, user.found.binary->dependencies) {
        const char *guess = map_add(scratch, names, dependency->name, NULL)
                                ? search_guess(&search, &user, dependency->name)
                                : NULL;
        struct stat status;
        if (guess && !map_has(&store->by_path, guess) &&
            stat(store_openable(store, guess), &status) == 0)
            PUSH(scratch, libraries,
                 (WalkedFile){text_copy(store->arena, guess),
                              .identity = file_identity(store->arena, &status),
                              .size = (uint64_t)status.st_size});
    }
}

void preload(Loader *loader, WalkedFiles files) {
    Arena scratch = {0};
    Map names = {0};
    while (files.len) {
        store_preload(&loader->store, files.at, files.len);
        WalkedFiles libraries = {0};
        for (size_t i = 0; loader->store.with_symbols && i < files.len; i++)
            add_libraries(&scratch, loader, files.at[i].path, &names, &libraries);
        files = libraries;
    }
    arena_free(&scratch);
}
