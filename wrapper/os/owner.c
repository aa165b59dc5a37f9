#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux's struct statx, which is the same on all machines, and which older C libraries lack. */
typedef struct {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t links, uid;
    uint64_t rest[29];
} KernelStatus;

enum { WANT_UID = 8 };

unsigned long owner_user(void) {
    return getauxval(AT_EUID);
}

bool owner_is_user(const char *path) {
#ifdef SYS_statx
    KernelStatus kernels = {0};
    if (syscall(SYS_statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, WANT_UID, &kernels) == 0)
        return kernels.uid == owner_user();
    /* The call is from Linux 4.11, and some sandboxes refuse it. */
    if (errno != ENOSYS && errno != EPERM)
        return false;
#endif
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid();
}
