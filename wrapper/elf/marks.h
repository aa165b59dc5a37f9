/* What a linker has noted on its output: protections that every input has to agree to, and itself.
 */
#ifndef ASNEEDED_ELF_MARKS_H
#define ASNEEDED_ELF_MARKS_H

#include "base/text.h"

#include <stdint.h>

/* GNU ld does not sign its work. */
typedef enum { MADE_BY_UNSIGNED, MADE_BY_GOLD, MADE_BY_LLD, MADE_BY_MOLD } MadeBy;

typedef struct {
    uint32_t features; /* FEATURE_1_AND: CET on x86, and BTI, PAC and GCS on aarch64 */
    bool executable_stack;
    MadeBy linker;
} Marks;

/* A file that cannot be read has none. */
Marks marks_read(const char *path);

#endif
