/* Replaces files safely. */
#ifndef ASNEEDED_TRIM_REPLACE_H
#define ASNEEDED_TRIM_REPLACE_H

#include "base/text.h"
#include "trim/tree.h"

/* lock.c: Keeps two runs of `trim` from writing to one directory tree at once. */

/*
 * Fails if another run has one of the paths, a directory above one, or anything below one. The
 * locks last until this process ends, however it ends, and leave no file behind.
 */
bool trim_lock(Arena *arena, Strings paths, Error *error);

/*
 * replace.c: Replaces a file by an edited copy. Its other hard links, as into a package cache, and
 * a process that is running it, keep the old one. However this process ends, each name is old or
 * new.
 */

/* Returns the edited copy as it has been read back, or NULL. */
typedef const Binary *Editor(Arena *arena, const char *copy, const void *context, Error *error);

/*
 * Makes `dir`/`name`, all at once, a copy of `source` with the owner and the permissions of
 * `model`. If the directory is not there, it is made like its parent.
 */
bool replace_by_copy(Arena *arena, const char *source, const char *dir, const char *name,
                     const char *model, Error *error);

/*
 * Fails, and leaves things as they were, if the file or one of the dependents is no longer as it
 * was read. The error does not name the file.
 */
bool replace_file(Arena *arena, const TrimTree *tree, TreeFile *file, TreeFiles dependents,
                  Editor *edit, const void *context, Error *error);

#endif
