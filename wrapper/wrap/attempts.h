/* Runs a link as often as it takes to keep the promises, which is usually once. */
#ifndef ASNEEDED_WRAP_ATTEMPTS_H
#define ASNEEDED_WRAP_ATTEMPTS_H

#include "host/supervisor.h"
#include "rewrite/drop.h"
#include "wrap/output.h"

typedef struct {
    Plan *plan;
    Output *output;
    Supervisor *supervisor;
    Outcome outcome; /* of the attempt that counts, whose messages have not been shown yet */
    Edits edits;     /* of that attempt */
    bool is_read;    /* `output` has been read since */
    Drops drops;     /* if the line was linked as written: why each library stayed */
} Attempts;

/* Ready once the first three fields are set. On success the output is that of the last attempt. */
void attempts_run(Attempts *attempts);

#endif
