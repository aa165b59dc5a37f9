/*
 * The file system as it will be once some staged directories are installed, inside a sysroot or
 * on this machine. Every path here is a path of this machine. A staged file has two, where it lies
 * and where it will lie, and either may be asked for.
 */
#ifndef ASNEEDED_OS_OVERLAY_H
#define ASNEEDED_OS_OVERLAY_H

#include "base/text.h"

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

#endif
