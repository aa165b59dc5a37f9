/* Another machine's root directory, seen from this one. A NULL sysroot is this machine. */
#ifndef ASNEEDED_OS_SYSROOT_H
#define ASNEEDED_OS_SYSROOT_H

#include "base/text.h"

/* Where an absolute path of the target lies here. A relative path is returned as it is. */
const char *sysroot_place(Arena *arena, const char *sysroot, const char *path);

/* The same for a path that the user may have given in either form. */
const char *sysroot_place_either(Arena *arena, const char *sysroot, const char *path);

/*
 * Like realpath, but within the sysroot, which must be a real path, neither ".." nor a symlink
 * leads out of it. NULL if there is no such file.
 */
const char *sysroot_real_path(Arena *arena, const char *sysroot, const char *path);

#endif
