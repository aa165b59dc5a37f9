#include "os/environment.h"

#ifdef __x86_64__
#include <cpuid.h>

typedef struct {
    unsigned a, b, c, d;
} Registers;

static Registers leaf(unsigned number) {
    Registers r = {0};
    __get_cpuid_count(number, 0, &r.a, &r.b, &r.c, &r.d);
    return r;
}

static bool all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

/* Which vector registers the kernel saves. */
static unsigned saved_registers(void) {
    unsigned low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}

Cpu cpu_describe(void) {
    enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };
    unsigned basic = leaf(1).c;
    unsigned wide = leaf(7).b;
    unsigned extended = leaf(0x80000001).c;
    bool v2 =
        all(basic, bit_CMPXCHG16B | bit_POPCNT | bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2) &&
        all(extended, bit_LAHF_LM);
    bool v3 = v2 && all(basic, bit_AVX | bit_F16C | bit_FMA | bit_MOVBE | bit_OSXSAVE) &&
              all(wide, bit_AVX2 | bit_BMI | bit_BMI2) && all(extended, bit_LZCNT) &&
              all(saved_registers(), SAVES_YMM);
    bool v4 = v3 && all(saved_registers(), SAVES_ZMM) &&
              all(wide, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL);
    return (Cpu){1 + v2 + v3 + v4, v3 && leaf(0).b == signature_INTEL_ebx};
}
#else
Cpu cpu_describe(void) {
    return (Cpu){0};
}
#endif
