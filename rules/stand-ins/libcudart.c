/*
 * Stands in for the CUDA runtime, and behaves as that does on a machine with no driver.
 *
 * Like the other files here, it is not a part of asneeded but is compiled into an output, with no
 * headers. A function that it does not define returns ASNEEDED_STATUS, which also serves for one
 * that returns nothing. Arguments that a function ignores are left out.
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
    return cudaDriverGetVersion(version);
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
