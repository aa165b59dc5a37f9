/*
 * A directory cannot be opened for writing, so it can take only read locks. Each run sets its own
 * locks, and then asks whether a write lock would conflict with another process's. flock would
 * collide with scripts that use it on a build directory. Where locks are not supported, replace.c
 * still keeps each file intact.
 */
#include "base/memory.h"
#include "base/text.h"
#include "os/file.h"
#include "trim/replace.h"

#include <fcntl.h>
#include <unistd.h>

/* F_OFD_GETLK and F_OFD_SETLK, which glibc has had only since 2.20. */
enum { TEST_LOCK = 36, SET_LOCK = 37 };

/* The bytes that are locked in a directory that is being trimmed, and in each one above a path. */
enum { WHOLE_TREE = 0x61736e64, SOMETHING_BELOW };

/* So that enough descriptors are left. */
enum { MOST_DIRECTORIES = 128 };

typedef struct {
    Arena *arena;
    Map descriptors; /* by path: a run's own locks on one descriptor never conflict */
} Locks;

static int descriptor_of(Locks *locks, const char *dir) {
    int *fd = map_get(&locks->descriptors, dir);
    if (!fd && locks->descriptors.len < MOST_DIRECTORIES) {
        fd = NEW(locks->arena, int);
        *fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        *fd = *fd < 0 ? *fd : file_above_standard(*fd);
        map_put(locks->arena, &locks->descriptors, dir, fd);
    }
    return fd ? *fd : -1;
}

/* Returns whether no other run has a conflicting lock. */
static bool claim(Locks *locks, const char *dir, off_t byte) {
    int fd = descriptor_of(locks, dir);
    struct flock own = {.l_type = F_RDLCK, .l_start = byte, .l_len = 1};
    struct flock other = {
        .l_type = F_WRLCK, .l_start = WHOLE_TREE, .l_len = 1 + (byte == WHOLE_TREE)};
    return fd < 0 || fcntl(fd, SET_LOCK, &own) != 0 || fcntl(fd, TEST_LOCK, &other) != 0 ||
           other.l_type == F_UNLCK || other.l_start < WHOLE_TREE;
}

bool trim_lock(Arena *arena, Strings paths, Error *error) {
    Locks locks = {.arena = arena};
    EACH (path, paths) {
        const char *dir = file_real_path(arena, *path);
        bool is_free = !dir || !file_is_directory(dir) || claim(&locks, dir, WHOLE_TREE);
        while (is_free && dir && !text_equal(dir, "/"))
            is_free = claim(&locks, dir = path_dir(arena, dir), SOMETHING_BELOW);
        if (!is_free)
            return FAIL(error, "another run of trim is at work in %s; nothing has been changed",
                        dir);
    }
    return true;
}
