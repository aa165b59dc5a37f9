/* Two closures of one file, side by side. For change.c and startup.c only. */
#ifndef ASNEEDED_NEEDED_COMPARISON_H
#define ASNEEDED_NEEDED_COMPARISON_H

#include "needed/change.h"

typedef struct {
    Arena *arena;
    const Closure *before, *after;
    Assurances assurances;
    Loaded **earlier; /* for each position after, the same library before */
    Loaded **later;   /* for each position before, the same library after; NULL if it has left */
} Comparison;

/* A library that has left, and whose constructor could have called into what stays. */
Change startup_lost_constructor(const Comparison *comparison);

/* Two constructors that have changed places, of which one can reach the other's library. */
Change startup_changed_order(const Comparison *comparison);

#endif
