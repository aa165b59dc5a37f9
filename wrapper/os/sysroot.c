#include "os/sysroot.h"

#include "base/path.h"
#include "os/file.h"
#include "os/overlay.h"

const char *sysroot_place(Arena *arena, const char *sysroot, const char *path) {
    return sysroot && path[0] == '/' ? path_join(arena, sysroot, path + 1) : path;
}

const char *sysroot_place_either(Arena *arena, const char *sysroot, const char *path) {
    const char *real = sysroot ? sysroot_real_path(arena, sysroot, path) : NULL;
    return real && path_is_under(real, sysroot) ? path : sysroot_place(arena, sysroot, path);
}

const char *sysroot_real_path(Arena *arena, const char *sysroot, const char *path) {
    return sysroot ? overlay_real_path(&(Overlay){arena, .sysroot = sysroot}, path)
                   : file_real_path(arena, path);
}
