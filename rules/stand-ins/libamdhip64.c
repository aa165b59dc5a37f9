/* Stands in for the HIP runtime. libcudart.c says how these files work. */

typedef struct {
    int x, y, z, w, kind;
} ChannelFormat;

int hipGetDeviceCount(int *count) {
    if (count)
        *count = 0;
    return ASNEEDED_STATUS;
}

int hipRuntimeGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 10000000 + ASNEEDED_MINOR * 100000 + ASNEEDED_PATCH;
    return 0;
}

int hipDriverGetVersion(int *version) {
    return hipRuntimeGetVersion(version);
}

const char *hipGetErrorName(int status) {
    return status == 0 ? "hipSuccess" : status == 100 ? "hipErrorNoDevice" : "hipErrorUnknown";
}

const char *hipGetErrorString(int status) {
    return status ? "HIP is not installed" : "success";
}

/* HIP 5 has its run-time compiler in the same library. */
const char *hiprtcGetErrorString(int status) {
    return status ? "HIP is not installed" : "success";
}

ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (ChannelFormat){x, y, z, w, kind};
}

int hipGetStreamDeviceId(void) {
    return -1;
}

#define UNKNOWN(name)                                                                              \
    const char *name(void) {                                                                       \
        return "unknown";                                                                          \
    }

UNKNOWN(hipApiName)
UNKNOWN(hipKernelNameRef)
UNKNOWN(hipKernelNameRefByPtr)
UNKNOWN(amd_dbgapi_get_build_name)
UNKNOWN(amd_dbgapi_get_git_hash)

unsigned long amd_dbgapi_get_build_id(void) {
    return 0;
}

/* The compiler writes calls of these into constructors and launches. This handle is only passed
 * back. */
void **__hipRegisterFatBinary(void) {
    return 0;
}

/* The host reaches a __managed__ variable through this pointer, so it gets the initial value's
 * place. */
void __hipRegisterManagedVar(void *module, void **pointer, void *initial_value) {
    (void)module;
    *pointer = initial_value;
}

/* The library exports the compiler's conversions of half-precision numbers, which host code uses
 * too. */
typedef union {
    float value;
    unsigned bits;
} Single;

float __gnu_h2f_ieee(unsigned short half) {
    Single single = {.bits = (half & 0x7fffU) << 13};
    if ((half & 0x7c00) == 0x7c00)
        single.bits |= 0x7f800000;
    else
        single.value *= 0x1p112F; /* the difference between the exponents' biases */
    single.bits |= (half & 0x8000U) << 16;
    return single.value;
}

unsigned short __gnu_f2h_ieee(float value) {
    Single single = {value};
    unsigned sign = single.bits >> 16 & 0x8000, size = single.bits & 0x7fffffff, half = 0;
    if (size > 0x7f800000) {
        half = 0x7e00;
    } else if (size >= 0x477ff000) {
        half = 0x7c00;
    } else if (size >= 0x38800000) {
        half =
            (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13; /* to the nearest, ties to even */
    } else {
        /* Beside 0.5, a float's last place is that of a subnormal half, so the addition rounds. */
        single.bits = size;
        single.value += 0.5F;
        half = single.bits - 0x3f000000;
    }
    return (unsigned short)(sign | half);
}
