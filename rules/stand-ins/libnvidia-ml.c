/* Stands in for NVML, which comes with the driver. libcudart.c says how these files work. */

int nvmlDeviceGetCount_v2(unsigned *count) {
    if (count)
        *count = 0;
    return ASNEEDED_STATUS;
}

int nvmlDeviceGetCount(unsigned *count) {
    return nvmlDeviceGetCount_v2(count);
}

const char *nvmlErrorString(int status) {
    return status ? "the NVIDIA driver is not installed" : "success";
}
