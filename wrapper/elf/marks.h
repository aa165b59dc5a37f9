/* What a linker has noted on its output: protections that every input has to agree to, and itself.
 */
#ifndef ASNEEDED_ELF_MARKS_H
#define ASNEEDED_ELF_MARKS_H

#include "base/text.h"

#include <stdint.h>

typedef struct {
    uint32_t features; /* FEATURE_1_AND: CET on x86, and BTI, PAC and GCS on aarch64 */
    bool executable_stack;
    bool by_gold_or_mold;
} Marks;

/* A file that cannot be read has none. */
Marks marks_read(const char *path);

#endif
