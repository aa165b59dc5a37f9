/* Programs, libraries, objects, bitcode and archives. */
#include "fuzz.h"

#include "elf/archive.h"
#include "elf/object.h"
#include "elf/unit.h"

static void check_object(Arena *arena, const char *path) {
    const Object *brief = object_read(arena, path, false);
    const Object *full = object_read(arena, path, true);
    REQUIRE((brief->kind == OBJECT_LIBRARY) == (brief->problem == NULL));
    if (!object_is_dynamic(full))
        return;
    REQUIRE(brief->kind == full->kind && text_equal(brief->soname, full->soname));
    object_run_path(arena, full);
    EACH (reference, full->symbols->references)
        symbol_find(full->symbols, *reference);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    int fd = -1;
    const char *path = fuzz_file(&arena, fuzz_bytes(&arena, data, size), &fd);
    check_object(&arena, path);
    unit_read(&arena, path);
    archive_read(&arena, path, true);
    Archive archive = archive_read(&arena, path, false);
    EACH (symbol, archive.index)
        REQUIRE(symbol->member < archive.members.len);
    EACH (member, archive.members)
        if (member->path == path)
            unit_read_part(&arena, path, member->offset, member->size);
    close(fd);
    arena_free(&arena);
    return 0;
}
