#include "loader/loader.h"

Loader loader_like(const Loader *loader, Arena *arena) {
    return (Loader){
        .store = store_like(&loader->store, arena),
        .library_path = loader->library_path,
        .ignore_cache = loader->ignore_cache,
    };
}

size_t loader_footprint(const Loader *loader) {
    return loader->store.footprint +
           (loader->with_symbols ? loader->with_symbols->store.footprint : 0);
}
