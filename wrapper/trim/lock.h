/* Keeps two runs of `trim` from writing to one directory tree at once. */
#ifndef ASNEEDED_TRIM_LOCK_H
#define ASNEEDED_TRIM_LOCK_H

#include "base/error.h"

/*
 * Fails if another run has one of the paths, a directory above one, or anything below one. The
 * locks last until this process ends, however it ends, and leave no file behind.
 */
bool trim_lock(Arena *arena, Strings paths, Error *error);

#endif
