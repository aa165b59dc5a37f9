/* Directories of same-name shims. */
#ifndef ASNEEDED_SHIMS_DIRECTORY_H
#define ASNEEDED_SHIMS_DIRECTORY_H

#include "base/error.h"

/* Where such directories go unless the user says otherwise. */
const char *shims_default_root(Arena *arena, Error *error);

/*
 * Makes a directory under `root` with a shim for each of `tools` and a plain symlink to each of
 * `neighbours`, all absolute paths. Its name follows from its contents, so it never changes once
 * a build has recorded it, and any number of processes may make it at once.
 */
const char *shims_make(Arena *arena, const char *root, Strings tools, Strings neighbours,
                       Error *error);

bool shims_is_directory(Arena *arena, const char *dir);

#endif
