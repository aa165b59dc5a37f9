#include "loader/loader.h"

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
