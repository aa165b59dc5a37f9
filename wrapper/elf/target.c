#include "elf/target.h"

#include "base/memory.h"

#include <elf.h>

enum { MACHINE_LOONGARCH = 258, LOONGARCH_COPY = 4, MACHINE_RISCV = 243, RISCV_COPY = 4 };

/* clang-format off */
static const Architecture architectures[] = {
    {{EM_X86_64, true, false}, R_X86_64_COPY, "x86_64-linux-gnu", "x86_64",
     "/lib64/ld-linux-x86-64.so.2", "x86_64", 0x303},
    {{EM_X86_64, false, false}, R_X86_64_COPY, "x86_64-linux-gnux32", "x86_64",
     "/libx32/ld-linux-x32.so.2", "x32", 0x803},
    {{EM_386, false, false}, R_386_COPY, "i386-linux-gnu", "i686",
     "/lib/ld-linux.so.2", "i386", 0x003},
    {{EM_AARCH64, true, false}, R_AARCH64_COPY, "aarch64-linux-gnu", "aarch64",
     "/lib/ld-linux-aarch64.so.1", "aarch64", 0xa03},
    {{EM_AARCH64, true, true}, R_AARCH64_COPY, "aarch64_be-linux-gnu", "aarch64_be",
     "/lib/ld-linux-aarch64_be.so.1", "aarch64_be", 0xa03},
    {{EM_ARM, false, false}, R_ARM_COPY, "arm-linux-gnueabihf", NULL,
     "/lib/ld-linux-armhf.so.3", "armhf", 0},
    {{EM_PPC64, true, false}, R_PPC64_COPY, "powerpc64le-linux-gnu", NULL,
     "/lib64/ld64.so.2", "powerpc64le", 0x503},
    {{EM_PPC64, true, true}, R_PPC64_COPY, "powerpc64-linux-gnu", NULL,
     "/lib64/ld64.so.1", "powerpc64", 0x503},
    {{EM_PPC, false, true}, R_PPC_COPY, "powerpc-linux-gnu", NULL,
     "/lib/ld.so.1", "powerpc", 0x003},
    {{EM_S390, true, true}, R_390_COPY, "s390x-linux-gnu", NULL,
     "/lib/ld64.so.1", "s390x", 0x403},
    {{EM_SPARCV9, true, true}, R_SPARC_COPY, "sparc64-linux-gnu", NULL,
     "/lib64/ld-linux.so.2", "sparc64", 0x103},
    {{EM_MIPS, true, false}, R_MIPS_COPY, "mips64el-linux-gnuabi64", NULL,
     "/lib64/ld.so.1", "mips64el", 0},
    {{EM_MIPS, false, false}, R_MIPS_COPY, "mipsel-linux-gnu", NULL,
     "/lib/ld.so.1", "mipsel", 0},
    {{MACHINE_RISCV, true, false}, RISCV_COPY, "riscv64-linux-gnu", NULL,
     "/lib/ld-linux-riscv64-lp64d.so.1", "riscv64", 0},
    {{MACHINE_LOONGARCH, true, false}, LOONGARCH_COPY, "loongarch64-linux-gnu", NULL,
     "/lib64/ld-linux-loongarch-lp64d.so.1", "loongarch64", 0},
};
/* clang-format on */

bool target_equal(Target a, Target b) {
    return a.machine == b.machine && a.wide == b.wide && a.big_endian == b.big_endian;
}

uint32_t target_float_abi(Target target, Abi abi) {
    bool says = target.machine == EM_ARM && EF_ARM_EABI_VERSION(abi.flags) == EF_ARM_EABI_VER5;
    return says ? abi.flags & (EF_ARM_ABI_FLOAT_HARD | EF_ARM_ABI_FLOAT_SOFT) : 0;
}

bool target_stack_is_executable(Target target) {
    return target.machine != EM_AARCH64 && target.machine != EM_PPC64 &&
           target.machine != MACHINE_RISCV && target.machine != MACHINE_LOONGARCH;
}

const Architecture *target_architecture(Target target) {
    for (size_t i = 0; i < COUNT(architectures); i++)
        if (target_equal(architectures[i].target, target))
            return &architectures[i];
    return NULL;
}
