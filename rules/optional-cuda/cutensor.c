/* Stands in for cuTENSOR, and answers as that does with no driver. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }

enum { CUTENSOR_CUDA_ERROR = 18 };

RETURNS(int, cutensorCreate, CUTENSOR_CUDA_ERROR)
RETURNS(int, cutensorDestroy, 0)
RETURNS(unsigned long, cutensorGetVersion,
        ASNEEDED_MAJOR * 10000UL + ASNEEDED_MINOR * 100UL + ASNEEDED_PATCH)

const char *cutensorGetErrorString(int status) {
    return status ? "cuTENSOR is not installed" : "success";
}
