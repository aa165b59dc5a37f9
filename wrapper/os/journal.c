#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_TRIES = 500, LOCK_PAUSE_NS = 2000000 };

/* O_APPEND alone is not atomic on NFS. A lock that is never released must not stop the build. */
static bool lock(int fd) {
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            break;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    }
    return false;
}

static bool append(Arena *arena, int fd, const char *line) {
    struct stat status;
    bool alone = lock(fd) && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    char last = '\n';
    if (alone && status.st_size > 0)
        file_read_at(fd, &last, 1, (uint64_t)status.st_size - 1);
    const char *text = text_format(arena, "%s%s\n", last == '\n' ? "" : "\n", line);
    if (file_write_all(fd, text, strlen(text)))
        return true;
    int cause = errno;
    if (!alone || ftruncate(fd, status.st_size) == 0)
        errno = cause;
    return false;
}

bool journal_append(Arena *arena, const char *path, const char *line, Error *error) {
    /* Ignored, not blocked: a signal left pending would hit the compiler that we then exec. */
    void (*on_size)(int) = signal(SIGXFSZ, SIG_IGN);
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    bool written = fd >= 0 && append(arena, fd, line);
    if (!written)
        error_set(error, "cannot write to %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    signal(SIGXFSZ, on_size);
    return written;
}
