/* Judges finished files. */
#ifndef ASNEEDED_CHECK_AUDIT_H
#define ASNEEDED_CHECK_AUDIT_H

#include "judge/judge.h"

/* Ready once the first two fields are set. Results lie in the arena of the loader's store. */
typedef struct {
    Loader *loader;
    Rules *rules;
    /* If set, it is shown each dynamic file. What it is given lasts only for that call. */
    void (*visit)(void *visitor, Arena *scratch, const Closure *closure, const RuleSet *set);
    void *visitor;
    bool listed;           /* the paths are a package's list of files, in which text is no error */
    Strings other_hosts;   /* files that may be a plugin's host, and are not judged */
    Walk walk;             /* the `files` and `foreign` of all trees */
    Strings other_machine; /* files of which it is not known what they will load */
    Strings archives;      /* those that were named, for the caller to unpack */
    bool *matched;         /* for each section of the rules */
    size_t checked;
    Findings findings;
    size_t baselined; /* findings that a baseline held, and that were taken out of the list */
    Strings errors;   /* why a file could not be judged */
    size_t unjudged;  /* how many files that is true of */
} Audit;

/* Files that are judged together. */
typedef struct {
    Strings paths;  /* files and directories */
    Layers layers;  /* what is taken for installed */
    RuleList rules; /* they come before the audit's own */
    bool is_wheel;  /* so its modules' Python is not here */
} AuditedTree;

/* Adds to the results. Returns what this tree holds. */
Walk audit_tree(Audit *audit, AuditedTree tree);

/* Reports the rules that had no file to apply to. `where` names all that was checked. */
void audit_finish(Audit *audit, const char *where);

/* Both, for one tree of plain files. */
void audit_paths(Audit *audit, Strings paths);

#endif
