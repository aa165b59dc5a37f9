/* A rule that a file breaks. */
#ifndef ASNEEDED_JUDGE_FINDING_H
#define ASNEEDED_JUDGE_FINDING_H

#include "base/text.h"

/* The first four are those that `forbid` and `tolerate` take. */
typedef enum {
    FAULT_MISSING,
    FAULT_UNUSED,
    FAULT_UNDEFINED,
    FAULT_CONFLICT,
    FAULT_DENIED,
    FAULT_UNLISTED,
    FAULT_REQUIRED,
    FAULT_TOO_NEW,
    FAULT_OUTSIDE,
    FAULT_RPATH,
    FAULT_LOST_CODE,
} Fault;

enum { SWITCHABLE_FAULTS = FAULT_CONFLICT + 1 };

typedef struct {
    const char *file;
    const char *fault; /* its name */
    bool warning;
    const char *library; /* NULL if the finding is about none */
    const char *package; /* the one that owns the library, or NULL */
    Strings chain;       /* from the file to the library */
    Strings symbols;
    const char *rule;      /* file:line */
    const char *predicate; /* completes a sentence that starts with the file's name */
    Strings notes;         /* why */
    const char *advice;    /* what to do */
} Finding;

typedef VEC(Finding) Findings;

const char *fault_name(Fault fault);

/* A copy that owns its text, so that it outlasts the closure that it came from. */
Finding finding_copy(Arena *arena, const Finding *finding);

size_t findings_errors(Findings findings);

#endif
