#include "fuzz.h"

#include "loader/search.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Map names = ldcache_parse(&arena, fuzz_bytes(&arena, data, size));
    const CacheEntries *paths = map_get(&names, "libz.so.1");
    REQUIRE(!paths || (paths->len > 0 && strlen(paths->at[0].path) <= size));
    arena_free(&arena);
    return 0;
}
