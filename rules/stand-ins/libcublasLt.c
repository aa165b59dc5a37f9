/* Stands in for cuBLASLt. libcudart.c says how these files work. */

const char *cublasLtGetStatusName(int status) {
    return status == 0   ? "CUBLAS_STATUS_SUCCESS"
           : status == 1 ? "CUBLAS_STATUS_NOT_INITIALIZED"
                         : "CUBLAS_STATUS_INTERNAL_ERROR";
}

const char *cublasLtGetStatusString(int status) {
    return status ? "cuBLASLt or the CUDA driver is not installed" : "success";
}

int cublasLtGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}

/* The library's name shows the major version of its toolkit, but not the minor one. */
unsigned long cublasLtGetCudartVersion(void) {
    return ASNEEDED_MAJOR * 1000UL;
}

unsigned long cublasLtGetVersion(void) {
    return ASNEEDED_MAJOR * 10000UL + ASNEEDED_MINOR * 100UL + ASNEEDED_PATCH;
}

/* It returns the mask that was in force before. */
unsigned cublasLtDisableCpuInstructionsSetMask(void) {
    return 0;
}
