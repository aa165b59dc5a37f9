/* The machine that an ELF file is for. */
#ifndef ASNEEDED_ELF_TARGET_H
#define ASNEEDED_ELF_TARGET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint16_t machine; /* EM_* */
    bool wide;        /* ELFCLASS64 */
    bool big_endian;
} Target;

/* What else in a header can make a loader refuse the file. */
typedef struct {
    uint8_t system, version; /* EI_OSABI and EI_ABIVERSION */
    uint32_t flags;          /* e_flags */
} Abi;

typedef struct {
    Target target;
    uint32_t copy_relocation;
    const char *multiarch;    /* Debian's directory name */
    const char *platform;     /* $PLATFORM, where it does not depend on the processor model */
    const char *glibc_loader; /* the usual PT_INTERP */
    const char *musl_name;    /* the ARCH of ld-musl-ARCH.so.1 */
    uint32_t cache_flags; /* on its entries in ld.so.cache; 0 if they depend on more than this */
} Architecture;

bool target_equal(Target a, Target b);

/* On 32-bit ARM, EF_ARM_ABI_FLOAT_HARD or EF_ARM_ABI_FLOAT_SOFT if the file says; otherwise 0. */
uint32_t target_float_abi(Target target, Abi abi);

/* Whether glibc takes a file with no PT_GNU_STACK to want an executable stack. */
bool target_stack_is_executable(Target target);

/* NULL for a machine that is not in the table. */
const Architecture *target_architecture(Target target);

#endif
