/* Stands in for NVIDIA's driver. libcudart.c says how these files work. */

int cuDeviceGetCount(int *count) {
    if (count)
        *count = 0;
    return ASNEEDED_STATUS;
}

int cuDriverGetVersion(int *version) {
    if (version)
        *version = 0;
    return 0;
}

/* Callers print these two texts without a look at the status. */
int cuGetErrorName(int status, const char **name) {
    if (name)
        *name = status == 0     ? "CUDA_SUCCESS"
                : status == 100 ? "CUDA_ERROR_NO_DEVICE"
                                : "CUDA_ERROR_UNKNOWN";
    return 0;
}

int cuGetErrorString(int status, const char **text) {
    if (text)
        *text = status ? "the CUDA driver is not installed" : "success";
    return 0;
}
