/* Which endings of its strings a file refers to. */
#ifndef ASNEEDED_ELF_CONSTANT_USES_H
#define ASNEEDED_ELF_CONSTANT_USES_H

#include "elf/constants.h"

/* Reads all the file's code. Where that tells nothing, as on all but x86-64, it marks them all. */
void constant_uses_find(const char *path, Constants constants);

#endif
