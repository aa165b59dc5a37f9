/*
 * Stands in for ROCm's maths libraries, RCCL and HIPRTC. No handle, plan or generator can be made,
 * so no other function has anything to work on. Without a device, rocFFT aborts and hipSPARSE
 * hands out a handle that it cannot use; here both return an error.
 *
 * These libraries' file names do not show their release, so a version query fails.
 */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define ERROR_TEXT(name, library)                                                                  \
    const char *name(int status) {                                                                 \
        return status ? library " is not installed" : "success";                                   \
    }
#define NO_VERSION(name, status)                                                                   \
    int name(int *version) {                                                                       \
        if (version)                                                                               \
            *version = 0;                                                                          \
        return status;                                                                             \
    }

/* rocBLAS and rocSPARSE call this "invalid handle", rocFFT "failure", the others "not initialized".
 */
enum { FAILED = 1 };

static int no_version_text(char *text, unsigned long size) {
    if (text && size)
        *text = '\0';
    return FAILED;
}

RETURNS(int, rocblas_create_handle, FAILED)
RETURNS(int, rocblas_destroy_handle, FAILED)
ERROR_TEXT(rocblas_status_to_string, "rocBLAS")

int rocblas_get_version_string(char *text, unsigned long size) {
    return no_version_text(text, size);
}

RETURNS(int, hipblasCreate, FAILED)
RETURNS(int, hipblasDestroy, FAILED)
ERROR_TEXT(hipblasStatusToString, "hipBLAS")

RETURNS(int, rocfft_setup, FAILED)
RETURNS(int, rocfft_plan_create, FAILED)
RETURNS(int, rocfft_plan_destroy, 0)
RETURNS(int, rocfft_cleanup, 0)

int rocfft_get_version_string(char *text, unsigned long size) {
    return no_version_text(text, size);
}

enum { HIPFFT_INTERNAL_ERROR = 5 };

RETURNS(int, hipfftCreate, HIPFFT_INTERNAL_ERROR)
RETURNS(int, hipfftPlan1d, HIPFFT_INTERNAL_ERROR)
RETURNS(int, hipfftPlan2d, HIPFFT_INTERNAL_ERROR)
RETURNS(int, hipfftPlan3d, HIPFFT_INTERNAL_ERROR)
RETURNS(int, hipfftPlanMany, HIPFFT_INTERNAL_ERROR)
RETURNS(int, hipfftDestroy, 0)
NO_VERSION(hipfftGetVersion, HIPFFT_INTERNAL_ERROR)

RETURNS(int, hipsolverCreate, FAILED)
RETURNS(int, hipsolverDestroy, FAILED)
RETURNS(int, hipsolverDnCreate, FAILED)
RETURNS(int, hipsolverDnDestroy, FAILED)

RETURNS(int, rocsparse_create_handle, FAILED)
RETURNS(int, rocsparse_destroy_handle, 0)
RETURNS(int, hipsparseCreate, FAILED)
RETURNS(int, hipsparseDestroy, 0)

enum { RAND_ALLOCATION_FAILED = 102 };

RETURNS(int, rocrand_create_generator, RAND_ALLOCATION_FAILED)
RETURNS(int, rocrand_destroy_generator, 0)
NO_VERSION(rocrand_get_version, RAND_ALLOCATION_FAILED)
RETURNS(int, hiprandCreateGenerator, RAND_ALLOCATION_FAILED)
RETURNS(int, hiprandDestroyGenerator, 0)
NO_VERSION(hiprandGetVersion, RAND_ALLOCATION_FAILED)

RETURNS(int, ncclGetUniqueId, FAILED)
RETURNS(int, ncclCommInitAll, FAILED)
RETURNS(int, ncclCommInitRank, FAILED)
RETURNS(int, ncclCommDestroy, 0)
NO_VERSION(ncclGetVersion, FAILED)
ERROR_TEXT(ncclGetErrorString, "RCCL")

enum { HIPRTC_INTERNAL_ERROR = 11 };

RETURNS(int, hiprtcCreateProgram, HIPRTC_INTERNAL_ERROR)
RETURNS(int, hiprtcDestroyProgram, HIPRTC_INTERNAL_ERROR)
ERROR_TEXT(hiprtcGetErrorString, "HIPRTC")
