/* Stands in for cuBLASLt. libcudart.c says how these files work. */

const char *cublasLtGetStatusName(int status) {
    return status == 0   ? "CUBLAS_STATUS_SUCCESS"
           : status == 1 ? "CUBLAS_STATUS_NOT_INITIALIZED"
                         : "CUBLAS_STATUS_INTERNAL_ERROR";
}

const char *cublasLtGetStatusString(int status) {
    return status ? "cuBLASLt or the CUDA driver is not installed" : "success";
}

/* The properties are the parts of the version number. */
int cublasLtGetProperty(int property, int *value) {
    (void)property;
    if (value)
        *value = 0;
    return 0;
}

unsigned long cublasLtGetCudartVersion(void) {
    return 0;
}

unsigned long cublasLtGetVersion(void) {
    return 0;
}

/* It returns the mask that was in force before. */
unsigned cublasLtDisableCpuInstructionsSetMask(void) {
    return 0;
}
