#include "shims/directory.h"

#include "base/map.h"
#include "base/path.h"
#include "os/cache.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/tool.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

const char *shims_default_root(Arena *arena, Error *error) {
    const char *cache = cache_directory(arena);
    const char *root = cache ? path_join(arena, cache, "shims") : NULL;
    if (root && file_make_directory(arena, root) && access(root, W_OK) == 0)
        return root;
    root = text_format(arena, "%s/asneeded-%ju", environment_temporary_dir(), (uintmax_t)geteuid());
    mkdir(root, 0700);
    /* Whoever can write here chooses the compiler. */
    struct stat status;
    if (lstat(root, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return root;
    error_set(error,
              "neither the cache directory nor %s can hold the shims; name a place with --dir",
              root);
    return NULL;
}

static bool make_link(Arena *arena, const char *dir, const char *name, const char *target,
                      Error *error) {
    const char *path = path_join(arena, dir, name);
    if (symlink(target, path) == 0)
        return true;
    int cause = errno;
    return text_equal(file_link_target(arena, path), target) ||
           FAIL(error, "cannot create %s: %s", path, strerror(cause));
}

const char *shims_make(Arena *arena, const char *root, Strings tools, Strings neighbours,
                       Error *error) {
    const char *program = environment_program(arena);
    if (!program || !(program = file_real_path(arena, program))) {
        error_set(error, "cannot find where asneeded itself is installed");
        return NULL;
    }
    uint64_t hash =
        hash_text(text_format(arena, "%s\n%s\n\n%s", program, strings_join(arena, tools, "\n"),
                              strings_join(arena, neighbours, "\n")));
    const char *dir =
        text_format(arena, "%s/%016" PRIx64, path_clean(arena, file_absolute(arena, root)), hash);
    const char *pins = path_join(arena, dir, TOOL_PINS);
    bool made = file_make_directory(arena, pins) ||
                FAIL(error, "cannot create %s: %s", pins, strerror(errno));
    EACH (tool, tools)
        made = made && make_link(arena, pins, path_base(*tool), *tool, error) &&
               make_link(arena, dir, path_base(*tool), program, error);
    EACH (neighbour, neighbours)
        made = made && make_link(arena, dir, path_base(*neighbour), *neighbour, error);
    return made ? dir : NULL;
}

bool shims_is_directory(Arena *arena, const char *dir) {
    return file_is_directory(path_join(arena, dir, TOOL_PINS));
}
