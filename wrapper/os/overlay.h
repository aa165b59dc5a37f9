/* The file system as the loader will see it: inside a sysroot, and with staged directories. */
#ifndef ASNEEDED_OS_OVERLAY_H
#define ASNEEDED_OS_OVERLAY_H

#include "base/text.h"

#include <stdint.h>

/*
 * overlay.c: Another machine's root directory, seen from this one. A NULL sysroot is this machine.
 */

/* Where an absolute path of the target lies here. A relative path is returned as it is. */
const char *sysroot_place(Arena *arena, const char *sysroot, const char *path);

/* The same for a path that the user may have given in either form. */
const char *sysroot_place_either(Arena *arena, const char *sysroot, const char *path);

/*
 * Like realpath, but within the sysroot, which must be a real path, neither ".." nor a symlink
 * leads out of it. NULL if there is no such file.
 */
const char *sysroot_real_path(Arena *arena, const char *sysroot, const char *path);

/*
 * overlay.c: The file system as it will be once some staged directories are installed, inside a
 * sysroot or on this machine. Every path here is a path of this machine. A staged file has two,
 * where it lies and where it will lie, and either may be asked for.
 */

/* The contents of `dir` will be installed in `at`. Both are real paths. */
typedef struct {
    const char *dir, *at;
} Layer;

/* An earlier one hides a later one. */
typedef VEC(Layer) Layers;

/* Ready once the first three fields are set. It remembers what it has seen. */
typedef struct {
    Arena *arena;
    const char *sysroot; /* a real path, or NULL. Neither ".." nor a symlink leads out of it */
    Layers layers;
    struct Node *top;
} Overlay;

/* Adds a staged directory, below those that there are. */
void overlay_stage(Arena *arena, const char *sysroot, Layers *layers, Layer layer);

/* The first layer that holds this clean, absolute path; or NULL. */
const Layer *overlay_layer_of(Layers layers, const char *path);

/* Like realpath, errno included. */
const char *overlay_real_path(Overlay *overlay, const char *path);

/* The real path that the file will have. */
const char *overlay_installed_path(Overlay *overlay, const char *path);

/* Where the file lies, with a symlink in its last component not followed; or NULL. */
const char *overlay_locate(Overlay *overlay, const char *path);

/* The sorted names in a directory. */
Strings overlay_list(Overlay *overlay, const char *dir);

/* walk.c: Lists the ELF files of directory trees, in a stable order. Other files take no memory. */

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
