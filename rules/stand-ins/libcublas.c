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

/* The properties are the parts of the version number. */
int cublasGetProperty(int property, int *value) {
    (void)property;
    if (value)
        *value = 0;
    return 0;
}

unsigned long cublasGetCudartVersion(void) {
    return 0;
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
