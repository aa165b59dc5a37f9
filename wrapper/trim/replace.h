/*
 * Replaces a file by an edited copy. Its other hard links, as into a package cache, and a process
 * that is running it, keep the old one. However this process ends, each name is old or new.
 */
#ifndef ASNEEDED_TRIM_REPLACE_H
#define ASNEEDED_TRIM_REPLACE_H

#include "trim/tree.h"

typedef bool Editor(Arena *arena, const char *copy, const void *context, Error *error);

/* Makes `path`, all at once, a copy of `source` that anyone may read. */
bool replace_by_copy(Arena *arena, const char *source, const char *path, Error *error);

/*
 * Fails, and leaves things as they were, if the file or one of the witnesses is no longer as it was
 * read. The error does not name the file.
 */
bool replace_file(Arena *arena, const TrimTree *tree, TreeFile *file, TreeFiles witnesses,
                  Editor *edit, const void *context, Error *error);

#endif
