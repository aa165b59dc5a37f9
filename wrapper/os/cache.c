/*
 * An entry is a symlink, named by the key's hash, whose target is a checksum and the value. A
 * symlink appears whole or not at all, needs no temporary file and is read in one system call.
 */
#include "base/memory.h"
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"

#include <unistd.h>

const char *cache_directory(Arena *arena) {
    const char *base = environment_value("XDG_CACHE_HOME");
    if (base && base[0] == '/')
        return path_join(arena, base, "asneeded");
    const char *home = environment_value("HOME");
    return home && home[0] == '/' ? path_join(arena, home, ".cache/asneeded") : NULL;
}

/* Every compile under some rules comes here, and a process's first printf is slow. */
static const char *hexadecimal(Arena *arena, uint64_t number) {
    enum { DIGITS = 16 };
    char *text = NEW_ARRAY(arena, char, DIGITS + 1);
    for (size_t i = DIGITS; i-- > 0; number /= 16)
        text[i] = "0123456789abcdef"[number % 16];
    return text;
}

static const char *entry_path(Arena *arena, CacheKind kind, const char *key) {
    enum { MOST_TRIALS = 8192 };
    const char *dir = cache_directory(arena);
    uint64_t name = kind == CACHE_SIMULATIONS ? hash_text(key) % MOST_TRIALS : hash_text(key);
    return dir ? text_concat(
                     arena,
                     path_join(arena, dir, kind == CACHE_SIMULATIONS ? "links/" : "answers/"),
                     hexadecimal(arena, name))
               : NULL;
}

/* The checksum covers the key, so an entry that has another key is a miss. */
static const char *sealed(Arena *arena, const char *key, const char *value) {
    const char *rest = text_concat(arena, " ", value);
    return text_concat(arena, hexadecimal(arena, hash_text(text_concat(arena, key, rest))), rest);
}

const char *cache_get(Arena *arena, CacheKind kind, const char *key) {
    const char *path = entry_path(arena, kind, key);
    /* An answer may name a program to run, so a stranger's is none. */
    const char *entry = path && owner_is_user(path) ? file_link_target(arena, path) : NULL;
    const char *space = entry ? strchr(entry, ' ') : NULL;
    return space && text_equal(entry, sealed(arena, key, space + 1)) ? space + 1 : NULL;
}

void cache_put(Arena *arena, CacheKind kind, const char *key, const char *value) {
    const char *path = entry_path(arena, kind, key);
    if (!path || !file_make_directory(arena, path_dir(arena, path)))
        return;
    unlink(path);
    /* Failure means that another process was first, or that the next one asks again. */
    int ignored = symlink(sealed(arena, key, value), path);
    (void)ignored;
}
