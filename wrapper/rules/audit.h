/* Judges finished files. */
#ifndef ASNEEDED_RULES_AUDIT_H
#define ASNEEDED_RULES_AUDIT_H

#include "rules/judge.h"

/* Ready once the first three fields are set. Results lie in the arena of the loader's store. */
typedef struct {
    Loader *loader;
    Rules *rules;
    Walk walk;
    size_t checked;
    Findings findings;
    Strings errors; /* why a file could not be judged */
    Map reported;   /* those errors */
    Map by_name;    /* the walk's files, once a `host` is sought among them */
    const char *directory;
} Audit;

void audit_file(Audit *audit, const WalkedFile *file);

/* Why a closure cannot be trusted, or NULL. */
const char *audit_closure_problem(const Closure *closure);

#endif
