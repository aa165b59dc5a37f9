/* Stands in for NVRTC. libcudart.c says how these files work. */

int nvrtcVersion(int *major, int *minor) {
    if (major)
        *major = ASNEEDED_MAJOR;
    if (minor)
        *minor = ASNEEDED_MINOR;
    return 0;
}

const char *nvrtcGetErrorString(int status) {
    return status ? "NVRTC is not installed" : "success";
}

int nvrtcGetNumSupportedArchs(int *count) {
    if (count)
        *count = 0;
    return ASNEEDED_STATUS;
}

/* After a failure, callers fetch the log and print it without a look at the status. */
static const char program_log[] = "NVRTC is not installed";

int nvrtcGetProgramLogSize(void *program, unsigned long *size) {
    (void)program;
    if (size)
        *size = sizeof program_log;
    return 0;
}

int nvrtcGetProgramLog(void *program, char *text) {
    (void)program;
    for (unsigned long i = 0; text && i < sizeof program_log; i++)
        text[i] = program_log[i];
    return 0;
}
