#include "loader/loader.h"

Loader loader_like(const Loader *loader, Arena *arena) {
    return (Loader){
        .store = {arena, loader->store.sysroot, .with_symbols = loader->store.with_symbols},
        .library_path = loader->library_path,
        .ignore_cache = loader->ignore_cache,
        .linker = loader->linker,
    };
}

size_t loader_footprint(const Loader *loader) {
    return loader->store.footprint +
           (loader->with_symbols ? loader->with_symbols->store.footprint : 0);
}
