/* Spreads independent jobs over the processors. */
#ifndef ASNEEDED_OS_PARALLEL_H
#define ASNEEDED_OS_PARALLEL_H

#include "base/arena.h"

typedef void ParallelJob(Arena *arena, void *context, size_t index);

/* Runs `job` for each index below `count`. What the jobs allocate comes to belong to `arena`. */
void parallel_for(Arena *arena, size_t count, ParallelJob *job, void *context);

#endif
