#include "os/sysroot.h"

#include "base/path.h"
#include "os/file.h"

#include <errno.h>

const char *sysroot_place(Arena *arena, const char *sysroot, const char *path) {
    return sysroot && path[0] == '/' ? path_join(arena, sysroot, path + 1) : path;
}

const char *sysroot_place_either(Arena *arena, const char *sysroot, const char *path) {
    const char *real = sysroot ? sysroot_real_path(arena, sysroot, path) : NULL;
    return real && path_is_under(real, sysroot) ? path : sysroot_place(arena, sysroot, path);
}

const char *sysroot_real_path(Arena *arena, const char *sysroot, const char *path) {
    if (!sysroot)
        return file_real_path(arena, path);
    const char *rest = file_absolute(arena, path);
    const char *done = "/";
    for (int symlinks = 0; *rest && symlinks <= MOST_SYMLINKS;) {
        size_t len = strcspn(rest, "/");
        const char *part = text_slice(arena, rest, len);
        rest += len + (rest[len] == '/');
        if (text_equal(part, "..")) {
            done = text_equal(done, sysroot) ? done : path_dir(arena, done);
        } else if (*part && !text_equal(part, ".")) {
            const char *next = path_join(arena, done, part);
            const char *target = file_link_target(arena, next);
            if (!target && errno != EINVAL)
                return NULL;
            if (!target) {
                done = next;
                continue;
            }
            if (target[0] == '/')
                done = path_is_under(done, sysroot) ? sysroot : "/";
            rest = path_join(arena, target, rest);
            symlinks++;
        }
    }
    return *rest ? NULL : done;
}
