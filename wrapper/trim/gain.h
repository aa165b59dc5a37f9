/* What each program of a tree no longer loads before main. */
#ifndef ASNEEDED_TRIM_GAIN_H
#define ASNEEDED_TRIM_GAIN_H

#include "trim/tree.h"

typedef struct {
    const char *file;
    size_t libraries, of_libraries;
    uint64_t bytes, of_bytes;
} Gain;

typedef VEC(Gain) Gains;

/* `decided` is as in a Question. The greatest come first, and there is none of nothing. */
Gains gains_of(const TrimTree *tree, const Map *decided);

#endif
