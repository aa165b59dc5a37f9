/* What glibc's loader learns from this machine's processor. Both answers are for x86-64 only. */
#ifndef ASNEEDED_OS_CPU_H
#define ASNEEDED_OS_CPU_H

#include <stdbool.h>

typedef struct {
    int level;    /* the psABI level, 1 to 4, or 0 on another architecture */
    bool haswell; /* glibc calls the platform "haswell", not "x86_64" */
} Cpu;

Cpu cpu_describe(void);

#endif
