/* Rules that hold today's NEEDED lists and deferred libraries. */
#ifndef ASNEEDED_INSPECT_SNAPSHOT_H
#define ASNEEDED_INSPECT_SNAPSHOT_H

#include "output/format.h"

typedef struct {
    const char *path;     /* absolute and clean, as sections are matched against it */
    const char *relative; /* the file's path below the directory that was named */
    Strings needed, deferred;
} SnapshotEntry;

typedef VEC(SnapshotEntry) Snapshot;

/* It takes a Snapshot. */
extern const Format snapshot_format;

#endif
