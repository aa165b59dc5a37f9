/*
 * Stands in for NCCL. libcudart.c says how these files work. Each function has a twin with a "p" in
 * front, for profilers.
 */

long write(int fd, const void *data, unsigned long size);
void _exit(int status) __attribute__((noreturn));

const char *ncclGetErrorString(int status) {
    return status ? "NCCL or the CUDA driver is not installed" : "success";
}

const char *pncclGetErrorString(int status) {
    return ncclGetErrorString(status);
}

const char *ncclGetLastError(void) {
    return ncclGetErrorString(ASNEEDED_STATUS);
}

const char *pncclGetLastError(void) {
    return ncclGetLastError();
}

int ncclGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 10000 + ASNEEDED_MINOR * 100 + ASNEEDED_PATCH;
    return 0;
}

int pncclGetVersion(int *version) {
    return ncclGetVersion(version);
}

/* These have no way to report a failure, and any result would be made up. */
#define FATAL_ONE(name)                                                                            \
    void name(void) {                                                                              \
        static const char line[] =                                                                 \
            "cannot call " #name ": NCCL or the CUDA driver is not installed\n";                   \
        write(2, line, sizeof line - 1);                                                           \
        _exit(127);                                                                                \
    }
#define FATAL(name) FATAL_ONE(name) FATAL_ONE(p##name)

FATAL(ncclLLA2ACalcSlots)
FATAL(ncclTeamLsa)
FATAL(ncclTeamRail)
FATAL(ncclTeamRankToLsa)
FATAL(ncclTeamRankToWorld)
FATAL(ncclTeamWorld)
