/* A rule that a file breaks. */
#ifndef ASNEEDED_JUDGE_FINDING_H
#define ASNEEDED_JUDGE_FINDING_H

#include "rules/fault.h"

typedef struct {
    const char *file;
    Fault fault;
    bool warning;
    const char *library;      /* NULL if the finding is about none */
    const char *library_path; /* where it was found, even if unusable; or NULL */
    const char *package;      /* the one that owns the library, or NULL */
    Strings chain;            /* from the file to the library */
    Strings symbols;
    Strings versions;      /* the symbol versions that it is about */
    const char *rule;      /* file:line */
    const char *predicate; /* completes a sentence that starts with the file's name */
    Strings notes;         /* why */
    const char *advice;    /* what to do */
    bool advice_is_final;  /* it knows the cause, which advice for a recipe would hide */
} Finding;

typedef VEC(Finding) Findings;

/* A copy that owns its text, so that it outlasts the closure that it came from. */
Finding finding_copy(Arena *arena, const Finding *finding);

size_t findings_errors(Findings findings);

#endif
