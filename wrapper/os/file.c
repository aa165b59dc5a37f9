#include "os/file.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_stream_name(const char *path) {
    return text_equal(path, "-") || text_after(path, "/dev/std") || text_after(path, "/dev/fd/") ||
           text_after(path, "/proc/");
}

const char *file_identity(Arena *arena, const struct stat *status) {
    return text_format(arena, "%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

const char *file_stamp_of(Arena *arena, const struct stat *status) {
    return text_format(arena, "%s:%jd:%jd.%ld", file_identity(arena, status),
                       (intmax_t)status->st_size, (intmax_t)status->st_ctim.tv_sec,
                       status->st_ctim.tv_nsec);
}

bool file_stamp_is_final(const struct stat *status) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t age_ms = ((int64_t)now.tv_sec - status->st_ctim.tv_sec) * 1000 +
                     (now.tv_nsec - status->st_ctim.tv_nsec) / 1000000;
    return age_ms > (status->st_ctim.tv_nsec ? 20 : 2000);
}

const char *file_stamp(Arena *arena, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? file_stamp_of(arena, &status) : NULL;
}

int file_open(const char *path, struct stat *status, Error *error) {
    bool found = stat(path, status) == 0;
    if (found && !S_ISREG(status->st_mode)) {
        error_set(error, S_ISDIR(status->st_mode) ? "is a directory" : "is not a regular file");
        return -1;
    }
    /* O_NONBLOCK: a pipe that has just taken the file's place must not hang us. */
    int fd = found ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (fd < 0)
        error_set(error, "cannot be opened: %s", strerror(errno));
    return fd;
}

bool file_read_at(int fd, void *bytes, size_t len, uint64_t offset) {
    for (size_t done = 0; done < len;) {
        ssize_t got = pread(fd, (char *)bytes + done, len - done, (off_t)(offset + done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static bool refuse_size(size_t limit, Error *error) {
    return FAIL(error, "is larger than the limit of %zu MiB", limit >> 20);
}

bool file_read(Arena *arena, const char *path, size_t limit, Bytes *contents, Error *error) {
    struct stat status;
    int fd = file_open(path, &status, error);
    if (fd < 0)
        return false;
    if ((uintmax_t)status.st_size > limit) {
        close(fd);
        return refuse_size(limit, error);
    }
    size_t len = (size_t)status.st_size;
    char *data = arena_bytes(arena, len + 1);
    bool whole = file_read_at(fd, data, len, 0);
    close(fd);
    if (!whole)
        return FAIL(error, "could not be read to its end");
    data[len] = '\0';
    *contents = (Bytes){data, len};
    return true;
}

bool file_read_stream(Arena *arena, const char *path, size_t limit, Bytes *contents, Error *error) {
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC)
                                                                  : -1;
    if (fd < 0)
        return file_read(arena, path, limit, contents, error);
    *contents = file_drain(arena, fd, limit);
    close(fd);
    return contents->len <= limit || refuse_size(limit, error);
}

Bytes file_drain(Arena *arena, int fd, size_t limit) {
    Buffer all = {.arena = arena};
    char block[4096];
    ssize_t got = 0;
    while (all.len <= limit && (got = read(fd, block, sizeof block)) > 0)
        buffer_bytes(&all, block, (size_t)got);
    return (Bytes){buffer_text(&all), all.len};
}

bool file_write_all(int fd, const char *bytes, size_t len) {
    for (size_t done = 0; done < len;) {
        ssize_t put = write(fd, bytes + done, len - done);
        if (put <= 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

bool file_write(const char *path, const char *text, int flags) {
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    bool written = fd >= 0 && file_write_all(fd, text, strlen(text));
    return (fd < 0 || close(fd) == 0) && written;
}

bool file_make_directory(Arena *arena, const char *path) {
    char *partial = text_copy(arena, path);
    for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || (errno == EEXIST && file_is_directory(path));
}

bool file_list(Arena *arena, const char *dir, Strings *names) {
    DIR *stream = opendir(dir);
    if (!stream)
        return false;
    const struct dirent *entry = NULL;
    while (errno = 0, (entry = readdir(stream)))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            PUSH(arena, names, text_copy(arena, entry->d_name));
    int cause = errno;
    closedir(stream);
    strings_sort(*names);
    errno = cause;
    return cause == 0;
}

const char *file_link_target(Arena *arena, const char *path) {
    for (size_t size = 128;; size *= 4) {
        char *target = arena_bytes(arena, size);
        ssize_t len = readlink(path, target, size);
        if (len < 0)
            return NULL;
        if ((size_t)len < size) {
            target[len] = '\0';
            return target;
        }
    }
}

const char *file_follow(Arena *arena, const char *path) {
    for (int symlinks = 0; symlinks <= MOST_SYMLINKS; symlinks++) {
        const char *target = file_link_target(arena, path);
        if (!target)
            return errno == EINVAL ? path : NULL;
        path = path_from(arena, path_dir(arena, path), target);
    }
    return NULL;
}

const char *file_real_path(Arena *arena, const char *path) {
    char *allocated = realpath(path, NULL);
    const char *copy = allocated ? text_copy(arena, allocated) : NULL;
    free(allocated);
    return copy;
}

const char *file_working_directory(Arena *arena) {
    for (size_t size = 256;; size *= 4) {
        char *path = arena_bytes(arena, size);
        if (getcwd(path, size))
            return path;
        if (errno != ERANGE)
            return NULL;
    }
}

const char *file_absolute(Arena *arena, const char *path) {
    const char *here = path[0] == '/' ? NULL : file_working_directory(arena);
    return here ? path_join(arena, here, path) : path;
}

int file_above_standard(int fd) {
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

const char *file_temporary(Arena *arena, const char *dir) {
    char *path = text_format(arena, "%s/asneeded-XXXXXX.tmp", dir);
    int fd = mkstemps(path, sizeof ".tmp" - 1);
    return fd >= 0 && close(fd) == 0 ? path : NULL;
}

const char *file_in_memory(Arena *arena, const char *contents, bool inherited) {
    /* glibc has a function for this only since 2.27. */
    int fd = file_above_standard((int)syscall(SYS_memfd_create, "asneeded", MFD_CLOEXEC));
    if (fd < 0)
        return NULL;
    /* Not "self", which is the child; and not getpid(), which /proc's namespace may not share. */
    const char *self = file_link_target(arena, "/proc/self");
    if (!self || !file_write_all(fd, contents, strlen(contents)) ||
        (inherited && fcntl(fd, F_SETFD, 0) != 0)) {
        close(fd);
        return NULL;
    }
    return text_format(arena, "/proc/%s/fd/%d", self, fd);
}
