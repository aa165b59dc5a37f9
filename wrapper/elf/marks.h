/* What a linker has noted on its output: its protections, its demands on the loader, and itself. */
#ifndef ASNEEDED_ELF_MARKS_H
#define ASNEEDED_ELF_MARKS_H

#include "base/text.h"

#include <stdint.h>

/* GNU ld does not sign its work. */
typedef enum { MADE_BY_UNKNOWN, MADE_BY_GOLD, MADE_BY_LLD, MADE_BY_MOLD } MadeBy;

typedef struct {
    uint32_t features; /* FEATURE_1_AND: CET on x86, and BTI, PAC and GCS on aarch64 */
    bool bind_now;     /* -z now */
    MadeBy linker;
} Marks;

/* A file that cannot be read has none. */
Marks marks_read(const char *path);

/*
 * The dynamic symbols that the file expects at a fixed distance from the thread pointer. Index 0
 * stands for its own storage. On aarch64 and ppc64le some linkers set no DF_STATIC_TLS for them.
 */
Indexes marks_static_tls(Arena *arena, const char *path);

#endif
