/* Lists the regular files of directory trees, in a stable order. */
#ifndef ASNEEDED_HOST_WALK_H
#define ASNEEDED_HOST_WALK_H

#include "base/text.h"

typedef struct {
    const char *path;     /* the argument, and the way down from it */
    const char *relative; /* the way down alone; for an argument, its last component */
    const char *identity; /* see file_identity */
    bool named;           /* it was an argument itself */
} WalkedFile;

typedef struct {
    VEC(WalkedFile) files;
    Strings errors;
} Walk;

/*
 * Arguments may be symlinks. Below them no symlink to a directory is followed, and a symlink to a
 * file is listed only if that file is not listed otherwise.
 */
Walk walk_paths(Arena *arena, const char *sysroot, Strings paths);

#endif
