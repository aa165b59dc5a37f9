#include "base/memory.h"
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/shims.h"
#include "shims/tool.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define BYPASS_SUFFIX ".for-build"

/* Whoever can write to a directory of shims, or replace it, chooses the compiler. */
static bool is_private(const char *dir, mode_t foreign_writers) {
    struct stat status;
    return owner_is_user(dir) && stat(dir, &status) == 0 && S_ISDIR(status.st_mode) &&
           !(status.st_mode & foreign_writers);
}

bool shims_is_plain_path(const char *path) {
    return !strpbrk(path, " \t\n\"'\\$`;&|<>()*?[]{}#:,");
}

const char *shims_default_root(Arena *arena, Error *error) {
    const char *cache = cache_directory(arena);
    const char *root = cache ? path_join(arena, cache, "shims") : NULL;
    /* A umask of 002 is usual where each user has a group of their own. */
    if (root && shims_is_plain_path(root) && file_make_directory(arena, cache) &&
        is_private(cache, S_IWOTH) && file_make_directory(arena, root) &&
        is_private(root, S_IWOTH) && access(root, W_OK) == 0)
        return root;
    const char *temporary = file_absolute(arena, environment_temporary_dir());
    root = text_format(arena, "%s/asneeded-%lu",
                       shims_is_plain_path(temporary) ? temporary : "/tmp", owner_user());
    mkdir(root, 0700);
    if (is_private(root, S_IWGRP | S_IWOTH))
        return root;
    error_set(error,
              "neither the cache directory nor %s is yours alone, to hold the shims; name a place "
              "with --dir",
              root);
    return NULL;
}

bool shims_add_directory(Arena *arena, const char *path, Error *error) {
    mode_t mask = umask(022);
    bool made = file_make_directory(arena, path);
    umask(mask);
    return made || FAIL(error, "cannot create %s: %s", path, strerror(errno));
}

bool shims_add_link(Arena *arena, const char *dir, const char *name, const char *target,
                    Error *error) {
    const char *path = path_join(arena, dir, name);
    if (symlink(target, path) == 0)
        return true;
    int cause = errno;
    return text_equal(file_link_target(arena, path), target) ||
           FAIL(error, "cannot create %s: %s", path, strerror(cause));
}

const char *shims_program(Arena *arena, Error *error) {
    const char *program = environment_program(arena);
    if (!program || !(program = file_real_path(arena, program)))
        error_set(error, "cannot find where asneeded itself is installed");
    return program;
}

const char *shims_make(Arena *arena, const char *root, Shims shims, Error *error) {
    const char *program = shims_program(arena, error);
    if (!program)
        return NULL;
    uint64_t hash = hash_text(text_format(arena, "%lu\n%s\n%s\n\n%s\n\n%s", owner_user(), program,
                                          strings_join(arena, shims.tools, "\n"),
                                          strings_join(arena, shims.neighbours, "\n"),
                                          shims.more ? shims.more : ""));
    const char *dir =
        text_format(arena, "%s/%016" PRIx64 "%s", path_clean(arena, file_absolute(arena, root)),
                    hash, shims.bypass_interception ? BYPASS_SUFFIX : "");
    const char *pins = path_join(arena, dir, TOOL_PINS);
    bool made = shims_add_directory(arena, dir, error) &&
                (is_private(dir, S_IWGRP | S_IWOTH) ||
                 FAIL(error, "another user could have prepared %s; remove it", dir)) &&
                shims_add_directory(arena, pins, error);
    EACH (tool, shims.tools)
        made = made && shims_add_link(arena, pins, path_base(*tool), *tool, error) &&
               shims_add_link(arena, dir, path_base(*tool), program, error);
    EACH (neighbour, shims.neighbours)
        made = made && shims_add_link(arena, dir, path_base(*neighbour), *neighbour, error);
    return made ? dir : NULL;
}

bool shims_is_directory(Arena *arena, const char *dir) {
    return file_is_directory(path_join(arena, dir, TOOL_PINS));
}

bool shims_bypass_interception(const char *shim) {
    return strstr(shim, BYPASS_SUFFIX "/");
}

Strings shims_plain_path(Arena *arena) {
    Strings path = tool_search_path(arena);
    Strings plain = {0};
    EACH (dir, path)
        if (!shims_is_directory(arena, *dir))
            PUSH(arena, &plain, *dir);
    return plain;
}
