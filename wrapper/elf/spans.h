/* Where a file has strings, and where it may refer to them. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_SPANS_H
#define ASNEEDED_ELF_SPANS_H

#include "elf/image.h"

typedef struct {
    uint64_t address, offset, size;
    bool strings, code, pointers; /* what it may hold */
} Span;

typedef VEC(Span) Spans;

/* The sections, or failing those the segments, by address. The image must be open. */
Spans spans_of(Image *image);

#endif
