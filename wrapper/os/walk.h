/* Lists the ELF files of directory trees, in a stable order. Other files take no memory. */
#ifndef ASNEEDED_OS_WALK_H
#define ASNEEDED_OS_WALK_H

#include "os/overlay.h"

#include <stdint.h>

typedef struct {
    const char *path;     /* the argument, and the way down from it */
    const char *relative; /* the way down alone; for an argument, its last component */
    const char *identity; /* see file_identity */
    bool named;           /* it was an argument itself */
    uint64_t size;
} WalkedFile;

typedef VEC(WalkedFile) WalkedFiles;

typedef struct {
    WalkedFiles files;   /* also any that was named, or that cannot be opened */
    Strings aliases;     /* symlinks to those files */
    Strings foreign;     /* see magic_foreign */
    Strings stubs_files; /* the stubs of `trim --defer`, which count as parts of their files */
    Strings errors;
} Walk;

/*
 * Arguments may be symlinks. Below them no symlink to a directory is followed, and a symlink to a
 * file is among the files only if that file is not there otherwise. A staged symlink that leads
 * out of its layer is to another package's file, and is left out.
 */
Walk walk_paths(Arena *arena, Overlay *overlay, Strings paths);

#endif
