/* Judges finished files. */
#ifndef ASNEEDED_AUDIT_AUDIT_H
#define ASNEEDED_AUDIT_AUDIT_H

#include "judge/judge.h"

/* Ready once the first two fields are set. Results lie in the arena of the loader's store. */
typedef struct {
    Loader *loader;
    Rules *rules;
    /* If set, it is shown each dynamic file. What it is given lasts only for that call. */
    void (*visit)(void *visitor, Arena *scratch, const Closure *closure, const RuleSet *set);
    void *visitor;
    Walk walk;
    size_t checked;
    Findings findings;
    Strings errors; /* why a file could not be judged */
    Map reported;   /* those errors */
    Map by_name;    /* the walk's files, once a `host` is sought among them */
    const char *directory;
} Audit;

/* Files and whole trees. */
void audit_paths(Audit *audit, Strings paths);

#endif
