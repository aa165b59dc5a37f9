/* File names as text. Nothing here touches the file system. */
#ifndef ASNEEDED_BASE_PATH_H
#define ASNEEDED_BASE_PATH_H

#include "base/text.h"

const char *path_base(const char *path);

/* "." for a name without a slash. */
const char *path_dir(Arena *arena, const char *path);

const char *path_join(Arena *arena, const char *dir, const char *name);

/* `path` if it is absolute, or else `path` under `dir`. */
const char *path_from(Arena *arena, const char *dir, const char *path);

/* Without ".", ".." and doubled slashes. Beyond a symlink it may name another file. */
const char *path_clean(Arena *arena, const char *path);

/* Whether `path` is `dir` or lies under it. Both must be clean. */
bool path_is_under(const char *path, const char *dir);

/*
 * Text that is equal for two releases of a file. A version has a dot or follows a dash, as in
 * libz.so.1.3, libbfd-2.40.so and python3.11/a.cpython-311.so. The numbers in plugin1.so and
 * libxml2.so are not versions.
 */
const char *path_without_versions(Arena *arena, const char *path);

#endif
