#include "host/walk.h"

#include "base/map.h"
#include "base/path.h"
#include "host/file.h"
#include "host/sysroot.h"

#include <errno.h>

typedef struct {
    Arena *arena;
    const char *sysroot;
    Walk walk;
    Map seen; /* identities of files and directories */
    VEC(WalkedFile) symlinks;
} Walker;

static void note_error(Walker *walker, const char *path) {
    PUSH(walker->arena, &walker->walk.errors,
         text_format(walker->arena, "%s cannot be read: %s", path, strerror(errno)));
}

/* Where `path` can be opened from here. */
static const char *reach(Walker *walker, const char *path) {
    const char *real =
        walker->sysroot ? sysroot_real_path(walker->arena, walker->sysroot, path) : path;
    return real ? real : "";
}

/* Returns whether this is the first time that the walk meets the file. */
static bool meet(Walker *walker, WalkedFile *file, const struct stat *status) {
    file->identity = file_identity(walker->arena, status);
    return map_add(walker->arena, &walker->seen, file->identity, NULL);
}

/* The depth of the recursion is bounded by the longest path that the kernel takes. */
static void descend(Walker *walker, const char *dir, const char *real_dir, size_t root_len) {
    Arena *arena = walker->arena;
    Strings names = {0};
    if (!file_list(arena, real_dir, &names))
        note_error(walker, dir);
    EACH (name, names) {
        WalkedFile file = {.path = path_join(arena, dir, *name)};
        file.relative = file.path + root_len + (file.path[root_len] == '/');
        const char *real = dir == real_dir ? file.path : path_join(arena, real_dir, *name);
        struct stat status;
        if (lstat(real, &status) != 0) {
            note_error(walker, file.path);
        } else if (S_ISLNK(status.st_mode)) {
            PUSH(arena, &walker->symlinks, file);
        } else if (S_ISREG(status.st_mode)) {
            meet(walker, &file, &status);
            PUSH(arena, &walker->walk.files, file);
        } else if (S_ISDIR(status.st_mode) && meet(walker, &file, &status)) {
            descend(walker, file.path, real, root_len);
        }
    }
}

static void visit_argument(Walker *walker, const char *path) {
    WalkedFile file = {path, path_base(path), NULL, true};
    const char *real = reach(walker, path);
    struct stat status;
    if (stat(real, &status) != 0) {
        note_error(walker, path);
        return;
    }
    bool first = meet(walker, &file, &status);
    if (!S_ISDIR(status.st_mode))
        PUSH(walker->arena, &walker->walk.files, file);
    else if (first)
        descend(walker, path, real, strlen(path));
}

Walk walk_paths(Arena *arena, const char *sysroot, Strings paths) {
    Walker walker = {.arena = arena, .sysroot = sysroot};
    EACH (path, paths)
        visit_argument(&walker, *path);
    EACH (link, walker.symlinks) {
        struct stat status;
        if (stat(reach(&walker, link->path), &status) == 0 && S_ISREG(status.st_mode) &&
            meet(&walker, link, &status))
            PUSH(arena, &walker.walk.files, *link);
    }
    return walker.walk;
}
