#include "trim/replace.h"

#include "base/text.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { BLOCK = 1 << 20, MOST_TRIES = 4 };

/* RENAME_EXCHANGE. glibc has had it, and renameat2, only since 2.28. */
enum { EXCHANGE = 1 << 1 };

typedef struct {
    Arena *arena;
    const TrimTree *tree;
    TreeFile *file;
    TreeFiles dependents;
    int from, to;
    struct stat old;
    Strings copies;   /* one for each hard link. After the exchange they name the old file */
    uint64_t digest;  /* of the edited copy */
    bool stamp_moved; /* while it was being copied, so the copy cannot be trusted */
} Replacement;

static bool failed(Error *error, const char *what) {
    return FAIL(error, "%s: %s", what, strerror(errno));
}

static bool copy_contents(int from, int to, Error *error) {
    for (ssize_t len = 0; (len = sendfile(to, from, NULL, BLOCK));)
        if (len < 0)
            return failed(error, "it cannot be copied");
    return true;
}

/*
 * Copies capabilities, ACLs and security labels. An ACL that the copy has inherited from its
 * directory is removed.
 */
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

/* Only root can give a file away, and anyone else could not replace another owner's file either. */
static bool make_like(int fd, const struct stat *model, mode_t kept) {
    return (fchown(fd, model->st_uid, model->st_gid) == 0 || errno == EPERM) &&
           fchmod(fd, model->st_mode & kept) == 0;
}

static void make_directory_like_parent(Arena *arena, const char *dir) {
    struct stat parent;
    if (stat(path_dir(arena, dir), &parent) != 0 || mkdir(dir, parent.st_mode & ACCESSPERMS) != 0)
        return;
    int fd = open(dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0) {
        make_like(fd, &parent, ALLPERMS);
        close(fd);
    }
}

bool replace_by_copy(Arena *arena, const char *source, const char *dir, const char *name,
                     const char *model, Error *error) {
    make_directory_like_parent(arena, dir);
    const char *copy = file_temporary(arena, dir);
    if (!copy)
        return failed(error, "its directory takes no new file");
    int from = open(source, O_RDONLY | O_CLOEXEC),
        to = open(copy, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    struct stat status;
    bool done = from >= 0 && to >= 0 && stat(model, &status) == 0 && copy_contents(from, to, error);
    /* A program may run without being readable, but a library cannot be loaded so. */
    if (done)
        status.st_mode |= (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) << 2;
    done = done && make_like(to, &status, ACCESSPERMS) && fsync(to) == 0 &&
           rename(copy, path_join(arena, dir, name)) == 0;
    if (!done) {
        failed(error, "its stubs cannot be written");
        unlink(copy);
    }
    close(from);
    close(to);
    return done;
}

static bool has_changed(Error *error, const char *what) {
    return FAIL(error, "%s has changed meanwhile; run trim again", what);
}

static bool are_dependents_unchanged(const Replacement *job, Error *error) {
    const char *changed = tree_find_changed(job->tree, job->dependents, job->file);
    return !changed || has_changed(error, changed);
}

static bool has_kept_stamp(Replacement *job, Error *error) {
    EACH (path, job->file->real_paths)
        job->stamp_moved |= !text_equal(file_stamp(job->arena, *path), job->file->stamp);
    return !job->stamp_moved || has_changed(error, "it");
}

static bool make_copies(Replacement *job, Editor *edit, const void *context, Error *error) {
    Arena *arena = job->arena;
    EACH (path, job->file->real_paths) {
        const char *copy = file_temporary(arena, path_dir(arena, *path));
        if (!copy)
            return failed(error, "its directory takes no new file");
        PUSH(arena, &job->copies, copy);
    }
    const char *first = job->copies.at[0];
    if ((job->to = open(first, O_WRONLY | O_CLOEXEC | O_NOFOLLOW)) < 0)
        return failed(error, "it cannot be copied");
    /* An editor must not be given the bytes of another file. */
    const Binary *edited = copy_contents(job->from, job->to, error) && has_kept_stamp(job, error)
                               ? edit(arena, first, context, error)
                               : NULL;
    if (!edited || !copy_properties(arena, job->from, &job->old, job->to, error))
        return false;
    job->digest = tree_digest(edited);
    for (size_t i = 1; i < job->copies.len; i++)
        if (unlink(job->copies.at[i]) != 0 || link(first, job->copies.at[i]) != 0)
            return failed(error, "its hard links cannot be kept");
    return fsync(job->to) == 0 || failed(error, "it cannot be copied");
}

/* A rename changes a file's stamp, but not the time of its last write. */
static bool is_old_file(const Replacement *job, const char *path) {
    const struct stat *old = &job->old;
    struct stat now;
    return lstat(path, &now) == 0 && now.st_ino == old->st_ino && now.st_size == old->st_size &&
           now.st_mtim.tv_sec == old->st_mtim.tv_sec && now.st_mtim.tv_nsec == old->st_mtim.tv_nsec;
}

static bool exchange(const Replacement *job, size_t link) {
    return syscall(SYS_renameat2, AT_FDCWD, job->copies.at[link], AT_FDCWD,
                   job->file->real_paths.at[link], EXCHANGE) == 0;
}

/*
 * Checks the dependents after the exchange, and undoes it if any has changed. So if the plans of
 * two runs depend on each other's files, at least one run sees the other's edit. NFS has no
 * exchange, so there the file is just renamed.
 */
static bool put_in_place(const Replacement *job, Error *error) {
    size_t done = 0;
    while (done < job->copies.len && !error->message) {
        if (exchange(job, done)) {
            if (!is_old_file(job, job->copies.at[done++]))
                has_changed(error, "it");
        } else if ((errno != EINVAL && errno != ENOSYS) ||
                   (!done && !are_dependents_unchanged(job, error)) ||
                   rename(job->copies.at[done], job->file->real_paths.at[done]) != 0) {
            failed(error, "it cannot be replaced");
        } else {
            done++;
        }
    }
    if (!error->message && are_dependents_unchanged(job, error))
        return true;
    while (done)
        if (!exchange(job, --done))
            error->message =
                text_format(job->arena, "%s; its old bytes could not be put back", error->message);
    return false;
}

static bool try_to_replace(Replacement *job, Editor *edit, const void *context, Error *error) {
    TreeFile *file = job->file;
    if (!tree_is_unchanged(job->tree, file, file->real_paths.at[0]))
        return has_changed(error, "it");
    job->from = file_open(file->real_paths.at[0], &job->old, error);
    struct stat new;
    bool replaced = job->from >= 0 && make_copies(job, edit, context, error) &&
                    has_kept_stamp(job, error) && put_in_place(job, error);
    EACH (copy, job->copies)
        unlink(*copy);
    if (replaced && fstat(job->to, &new) == 0) {
        Store *store = &job->tree->loader->store;
        file->stamp = file_stamp_of(store->arena, &new);
        file->digest = job->digest;
        store_carry_over(store, file->paths.at[0]);
    }
    if (job->to >= 0)
        close(job->to);
    if (job->from >= 0)
        close(job->from);
    return replaced;
}

/* A new hard link moves the stamp as a write does. The file is then read and copied again. */
bool replace_file(Arena *arena, const TrimTree *tree, TreeFile *file, TreeFiles dependents,
                  Editor *edit, const void *context, Error *error) {
    for (int tries = 1;; tries++) {
        Replacement job = {arena, tree, file, dependents, .to = -1};
        Error failure = {.arena = arena};
        if (try_to_replace(&job, edit, context, &failure))
            return true;
        if (!job.stamp_moved || tries == MOST_TRIES)
            return FAIL(error, "%s", failure.message);
    }
}
