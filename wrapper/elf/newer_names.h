/* The constants that <elf.h> has gained since glibc 2.17, against which a release is built. */
#ifndef ASNEEDED_ELF_NEWER_NAMES_H
#define ASNEEDED_ELF_NEWER_NAMES_H

#include <elf.h>

#ifndef DF_1_PIE
#define DF_1_PIE 0x08000000
#endif
#ifndef DT_MIPS_RLD_MAP_REL
#define DT_MIPS_RLD_MAP_REL 0x70000035
#endif
#ifndef R_386_SIZE32
#define R_386_SIZE32 38
#endif
#ifndef R_AARCH64_TLS_DTPMOD
#define R_AARCH64_TLS_DTPMOD 1028
#define R_AARCH64_TLS_DTPREL 1029
#define R_AARCH64_TLS_TPREL 1030
#endif

#endif
