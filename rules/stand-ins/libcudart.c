/*
 * Stands in for the CUDA runtime, and behaves as that does on a machine with no driver.
 *
 * Like the other files here, it is compiled into an output, with no headers, under a rule that ends
 * in "else N". A function that it does not define returns N, which is ASNEEDED_STATUS here. So it
 * must define every function that returns something other than a status or nothing. Parameters
 * that a function ignores are left out at the end. ASNEEDED_MAJOR, ASNEEDED_MINOR and
 * ASNEEDED_PATCH are the version of the library that the output is linked against.
 */

typedef struct {
    int x, y, z, w, kind;
} ChannelFormat;

/* Some callers ignore the status and read the count. */
int cudaGetDeviceCount(int *count) {
    if (count)
        *count = 0;
    return ASNEEDED_STATUS;
}

/* Asking for a version works with no driver, and version 0 means that none is installed. */
int cudaDriverGetVersion(int *version) {
    if (version)
        *version = 0;
    return 0;
}

int cudaRuntimeGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 1000 + ASNEEDED_MINOR * 10;
    return 0;
}

int cudaGetExportTable(const void **table) {
    if (table)
        *table = 0;
    return ASNEEDED_STATUS;
}

/* Any number needs a text, because thrust makes up codes of its own. */
const char *cudaGetErrorName(int status) {
    switch (status) {
    case 0:
        return "cudaSuccess";
    case 35:
        return "cudaErrorInsufficientDriver";
    case 100:
        return "cudaErrorNoDevice";
    default:
        return "cudaErrorUnknown";
    }
}

const char *cudaGetErrorString(int status) {
    return status ? "CUDA or its driver is not installed" : "success";
}

ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (ChannelFormat){x, y, z, w, kind};
}

/* The rest is called by the code that nvcc writes. This handle is only ever passed back. */
void **__cudaRegisterFatBinary(void) {
    return 0;
}

/* Whether the module's __managed__ variables are ready. */
char __cudaInitModule(void) {
    return 0;
}

/* After a failure here, "kernel<<<1, 1>>>(i++)" would not evaluate its arguments. */
unsigned __cudaPushCallConfiguration(void) {
    return 0;
}

int __cudaPopCallConfiguration(void) {
    return 0;
}
