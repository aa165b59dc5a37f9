#include "trim/replace.h"

#include "base/path.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { BLOCK = 1 << 20 };

static bool failed(Error *error, const char *what) {
    return FAIL(error, "%s: %s", what, strerror(errno));
}

static bool copy_contents(Arena *arena, int from, int to, Error *error) {
    char *block = arena_bytes(arena, BLOCK);
    for (ssize_t len = 0; (len = read(from, block, BLOCK));)
        if (len < 0 || !file_write_all(to, block, (size_t)len))
            return failed(error, "it cannot be copied");
    return true;
}

/* Capabilities, ACLs and security labels. An ACL that the directory has lent the copy goes. */
static bool copy_attributes(Arena *arena, int from, int to, Error *error) {
    char *names = arena_bytes(arena, XATTR_LIST_MAX);
    char *value = arena_bytes(arena, XATTR_SIZE_MAX);
    fremovexattr(to, "system.posix_acl_access");
    ssize_t len = flistxattr(from, names, XATTR_LIST_MAX);
    if (len < 0 && errno != ENOTSUP)
        return failed(error, "its attributes cannot be read");
    for (ssize_t at = 0; at < len; at += (ssize_t)strlen(names + at) + 1) {
        const char *name = names + at;
        ssize_t size = fgetxattr(from, name, value, XATTR_SIZE_MAX);
        if (size < 0 || fsetxattr(to, name, value, (size_t)size, 0) != 0)
            return FAIL(error, "its attribute %s cannot be kept: %s", name, strerror(errno));
    }
    return true;
}

/* A change of owner, like a write, clears the set-user-ID bit and the capabilities. */
static bool copy_properties(Arena *arena, int from, const struct stat *old, int to, Error *error) {
    struct stat new;
    if (fstat(to, &new) != 0 || ((new.st_uid != old->st_uid || new.st_gid != old->st_gid) &&
                                 fchown(to, old->st_uid, old->st_gid) != 0))
        return failed(error, "its owner cannot be kept");
    if (!copy_attributes(arena, from, to, error))
        return false;
    if (fchmod(to, old->st_mode & ALLPERMS) != 0 || fstat(to, &new) != 0)
        return failed(error, "its mode cannot be kept");
    return new.st_mode == old->st_mode || FAIL(error, "its mode cannot be kept");
}

static bool make_copy(Arena *arena, const char *path, const char *identity, const char *copy,
                      Pruning pruning, Error *error) {
    struct stat status;
    int from = file_open(path, &status, error);
    if (from < 0)
        return false;
    int to = open(copy, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    bool made = (to >= 0 || failed(error, "it cannot be copied")) &&
                (text_equal(file_identity(arena, &status), identity) ||
                 FAIL(error, "it was replaced meanwhile")) &&
                copy_contents(arena, from, to, error) &&
                prune_file(arena, copy, pruning, error) == PRUNE_DONE &&
                copy_properties(arena, from, &status, to, error) &&
                (fsync(to) == 0 || failed(error, "it cannot be copied"));
    if (to >= 0)
        close(to);
    close(from);
    return made;
}

/* Everything that may well fail comes before the first rename. */
static bool replace_all(Arena *arena, Strings paths, const char *identity, Pruning pruning,
                        Strings *copies, Error *error) {
    EACH (path, paths) {
        const char *copy = file_temporary(arena, path_dir(arena, *path));
        if (!copy)
            return failed(error, "its directory takes no new file");
        PUSH(arena, copies, copy);
        if (path == paths.at && !make_copy(arena, *path, identity, copy, pruning, error))
            return false;
        if (path != paths.at && (unlink(copy) != 0 || link(copies->at[0], copy) != 0))
            return failed(error, "its hard links cannot be kept");
    }
    for (size_t i = 0; i < copies->len; i++)
        if (rename(copies->at[i], paths.at[i]) != 0)
            return failed(error, "it cannot be replaced");
    return true;
}

bool replace_pruned(Arena *arena, Strings paths, const char *identity, Pruning pruning,
                    Error *error) {
    /* A signal waits until no copy is lying around. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    Strings copies = {0};
    bool replaced = replace_all(arena, paths, identity, pruning, &copies, error);
    for (size_t i = 0; !replaced && i < copies.len; i++)
        unlink(copies.at[i]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}
