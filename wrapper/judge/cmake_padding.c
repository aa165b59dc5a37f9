#include "judge/checks.h"

#include "base/path.h"
#include "os/file.h"

enum { LARGEST_MANIFEST = 64 << 20 };

/* A prefix or a DESTDIR may lie inside the build tree. The manifest leaves the DESTDIR out. */
static bool is_installed(Arena *arena, const char *build, const char *file) {
    Bytes manifest = {0};
    if (!file_read(arena, path_join(arena, build, "install_manifest.txt"), LARGEST_MANIFEST,
                   &manifest, &(Error){.arena = arena}))
        return false;
    Strings installed = text_split(arena, manifest.data, "\n");
    EACH (path, installed)
        if (**path && text_ends(file, *path))
            return true;
    return false;
}

size_t cmake_padding(Arena *arena, const char *file, Strings entries) {
    size_t empty = 0;
    while (empty < entries.len && !*entries.at[entries.len - 1 - empty])
        empty++;
    const char *real = empty ? file_real_path(arena, file) : NULL;
    for (const char *dir = real; dir && dir[1];) {
        dir = path_dir(arena, dir);
        if (file_exists(path_join(arena, dir, "CMakeCache.txt")))
            return is_installed(arena, dir, real) ? 0 : empty;
    }
    return 0;
}
