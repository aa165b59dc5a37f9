/* What the wrapper did with one call, and how that is shown. */
#ifndef ASNEEDED_WRAP_RECORD_H
#define ASNEEDED_WRAP_RECORD_H

#include "wrap/finish.h"

/*
 * record.c: What the wrapper did with one call. The verbose lines, the log and `explain` are views
 * of it.
 */

typedef struct {
    const char *what, *reason;
} Step;

typedef struct {
    const char *name;
    const char *fate; /* "kept", "dropped" or "deferred" */
    const char *by;   /* "asneeded" or "linker" */
    const char *code, *reason;
} LibraryRecord;

typedef struct {
    const Call *call;
    Strings argv;    /* of the final run */
    VEC(Step) steps; /* the edits that lead to it from the given command */
    Strings notes;

    /* For a link only. */
    DropMethod method;
    const char *method_reason;
    unsigned links; /* how often the real tool ran */
    int status;
    long repeat_time; /* processor microseconds of all runs but the last */
    VEC(LibraryRecord) libraries;
    bool lost_constructor; /* the linker has left out a library that registers itself */
    Findings findings;
    const char *problem; /* why the output cannot be judged, or NULL */
    Strings warnings;
} Record;

/* Of a call that is not watched. `plan` is NULL unless it is a link. */
Record record_of_call(const Call *call, const Plan *plan);

Record record_of_link(const Attempt *attempt, const Finished *finished, int status);

/*
 * record_formats.c: A record as the user reads it: the verbose lines, a line of the log, and
 * `explain`.
 */

/* Writes to wherever the environment asks. Nothing that fails here fails the call. */
void record_publish(const Record *record);

void write_explanation(Buffer *out, const Record *record);

#endif
