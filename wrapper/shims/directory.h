/* Directories of same-name shims. */
#ifndef ASNEEDED_SHIMS_DIRECTORY_H
#define ASNEEDED_SHIMS_DIRECTORY_H

#include "base/error.h"

/* Builds put a compiler's path into shell lines with no quotes. Whether this one survives that. */
bool shims_is_plain_path(const char *path);

/* Where such directories go unless the user says otherwise. */
const char *shims_default_root(Arena *arena, Error *error);

typedef struct {
    Strings tools;      /* absolute paths, each of which gets a shim */
    Strings neighbours; /* the same, for plain symlinks */
    const char *more;   /* text that stands for whatever else the caller will put there, or NULL */
    bool bypass_interception; /* the shims only keep their tools out of the net */
} Shims;

/*
 * Makes their directory under `root`. Its name follows from its contents, so it never changes once
 * a build has recorded it, and any number of processes may make it at once.
 */
const char *shims_make(Arena *arena, const char *root, Shims shims, Error *error);

/* These two make something inside such a directory, unless it is there already. */
bool shims_add_directory(Arena *arena, const char *path, Error *error);
bool shims_add_link(Arena *arena, const char *dir, const char *name, const char *target,
                    Error *error);

/* The absolute path of asneeded, as a shim holds it. */
const char *shims_program(Arena *arena, Error *error);

bool shims_is_directory(Arena *arena, const char *dir);
bool shims_bypass_interception(const char *shim);

/* The directories of PATH, without those of shims. */
Strings shims_plain_path(Arena *arena);

#endif
