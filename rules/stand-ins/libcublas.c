/* Stands in for cuBLAS. libcudart.c says how these files work. */

typedef struct {
    float real, imaginary;
} Complex;

typedef struct {
    double real, imaginary;
} DoubleComplex;

const char *cublasGetStatusName(int status) {
    return status == 0   ? "CUBLAS_STATUS_SUCCESS"
           : status == 1 ? "CUBLAS_STATUS_NOT_INITIALIZED"
                         : "CUBLAS_STATUS_INTERNAL_ERROR";
}

const char *cublasGetStatusString(int status) {
    return status ? "cuBLAS or the CUDA driver is not installed" : "success";
}

int cublasGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}

int cublasGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 10000 + ASNEEDED_MINOR * 100 + ASNEEDED_PATCH;
    return 0;
}

int cublasGetVersion_v2(void *handle, int *version) {
    (void)handle;
    return cublasGetVersion(version);
}

/* The library's name shows the major version of its toolkit, but not the minor one. */
unsigned long cublasGetCudartVersion(void) {
    return ASNEEDED_MAJOR * 1000UL;
}

/*
 * The old interface of cublas.h returns results, and leaves the status for cublasGetError. With no
 * driver, the real results are uninitialised memory.
 */
#define ZERO(type, name)                                                                           \
    type name(void) {                                                                              \
        return (type){0};                                                                          \
    }

ZERO(float, cublasSnrm2)
ZERO(float, cublasScnrm2)
ZERO(float, cublasSasum)
ZERO(float, cublasScasum)
ZERO(float, cublasSdot)
ZERO(double, cublasDnrm2)
ZERO(double, cublasDznrm2)
ZERO(double, cublasDasum)
ZERO(double, cublasDzasum)
ZERO(double, cublasDdot)
ZERO(int, cublasIsamax)
ZERO(int, cublasIdamax)
ZERO(int, cublasIcamax)
ZERO(int, cublasIzamax)
ZERO(int, cublasIsamin)
ZERO(int, cublasIdamin)
ZERO(int, cublasIcamin)
ZERO(int, cublasIzamin)
ZERO(Complex, cublasCdotu)
ZERO(Complex, cublasCdotc)
ZERO(DoubleComplex, cublasZdotu)
ZERO(DoubleComplex, cublasZdotc)
