/* Rules that hold today's NEEDED lists. */
#ifndef ASNEEDED_REPORT_SNAPSHOT_H
#define ASNEEDED_REPORT_SNAPSHOT_H

#include "base/text.h"

typedef struct {
    const char *relative; /* the file's path below the directory that was named */
    Strings needed;
} SnapshotEntry;

typedef VEC(SnapshotEntry) Snapshot;

/* Sorts the entries. */
void write_snapshot(Buffer *out, Snapshot snapshot);

#endif
