/* Programs, libraries, objects, bitcode and archives. */
#include "fuzz.h"

#include "elf/binary.h"
#include "elf/constants.h"
#include "elf/object_file.h"

static void check_binary(Arena *arena, const char *path) {
    const Binary *brief = binary_read(arena, path, false);
    const Binary *full = binary_read(arena, path, true);
    REQUIRE((brief->kind == BINARY_LIBRARY) == (brief->problem == NULL));
    if (!binary_is_dynamic(full))
        return;
    REQUIRE(brief->kind == full->kind && text_equal(brief->soname, full->soname));
    EACH (entry, full->dlopen.entries)
        REQUIRE(entry->sonames.len > 0 && *entry->sonames.at[0]);
    ImportedVariable variable = {"data", full->versions.needs.at, 0};
    lookup_symbols(arena, path, full, (ImportedVariables){&variable, 1, 1});
    binary_run_path(arena, full);
    EACH (reference, full->symbols->references) {
        symbol_find(full->symbols, *reference);
        const VersionNeed *need = symbol_version_need(full->symbols, *reference);
        REQUIRE(!need || text_equal(need->version, (*reference)->version));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    int fd = -1;
    const char *path = fuzz_file(&arena, fuzz_bytes(&arena, data, size), &fd);
    check_binary(&arena, path);
    constant_uses_find(path, constants_read(&arena, path));
    constants_segment(&arena, path);
    object_file_read(&arena, path);
    archive_read(&arena, path, true);
    Archive archive = archive_read(&arena, path, false);
    EACH (symbol, archive.index)
        REQUIRE(symbol->member < archive.members.len);
    EACH (member, archive.members)
        if (member->path == path)
            object_file_read_part(&arena, path, member->offset, member->size);
    close(fd);
    arena_free(&arena);
    return 0;
}
