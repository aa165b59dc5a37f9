/*
 * An entry is a symlink, named by the key's hash, whose target is a checksum and the value. A
 * symlink appears whole or not at all, needs no temporary file and is read in one system call.
 */
#include "os/cache.h"

#include "base/map.h"
#include "base/path.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/owner.h"

#include <inttypes.h>
#include <unistd.h>

const char *cache_directory(Arena *arena) {
    const char *base = environment_value("XDG_CACHE_HOME");
    if (base && base[0] == '/')
        return path_join(arena, base, "asneeded");
    const char *home = environment_value("HOME");
    return home && home[0] == '/' ? path_join(arena, home, ".cache/asneeded") : NULL;
}

static const char *entry_path(Arena *arena, const char *key) {
    const char *dir = cache_directory(arena);
    return dir ? text_format(arena, "%s/answers/%016" PRIx64, dir, hash_text(key)) : NULL;
}

static const char *sealed(Arena *arena, const char *key, const char *value) {
    uint64_t sum = hash_text(text_format(arena, "%s\n%s", key, value));
    return text_format(arena, "%016" PRIx64 " %s", sum, value);
}

const char *cache_get(Arena *arena, const char *key) {
    const char *path = entry_path(arena, key);
    /* An answer may name a program to run, so a stranger's is none. */
    const char *entry = path && owner_is_user(path) ? file_link_target(arena, path) : NULL;
    const char *space = entry ? strchr(entry, ' ') : NULL;
    return space && text_equal(entry, sealed(arena, key, space + 1)) ? space + 1 : NULL;
}

void cache_put(Arena *arena, const char *key, const char *value) {
    const char *path = entry_path(arena, key);
    if (!path || !file_make_directory(arena, path_dir(arena, path)))
        return;
    unlink(path);
    /* Failure means that another process was first, or that the next one asks again. */
    int ignored = symlink(sealed(arena, key, value), path);
    (void)ignored;
}
