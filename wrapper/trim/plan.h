/* What is to be done to one file. Nothing is written for it yet. */
#ifndef ASNEEDED_TRIM_PLAN_H
#define ASNEEDED_TRIM_PLAN_H

#include "trim/stubs_file.h"

/* A library that the file defers already, but not as the rules now ask. */
typedef struct {
    const char *library;
    const Rule *rule;
    const char *how; /* completes "it already defers the library" */
} Outdated;

/* It lies in the arena of the loader's store. */
typedef struct {
    TreeFile *file;
    Verdicts verdicts;
    TreeFiles dependents; /* the files that it rests on */
    Pruning pruning;
    StubsFile *stubs_file; /* NULL unless it defers */
    VEC(Outdated) outdated;
} TrimPlan;

/* What the rules and the file's own symbols would have. No process has been tried yet. */
TrimPlan *trim_plan_propose(TrimTree *tree, TreeFile *file, Deferring deferring);

/* `decided` is as in a Question. False if the file cannot be judged, for which there is an error.
 */
bool trim_plan_decide(TrimTree *tree, TrimPlan *plan, const Map *decided, Deferring deferring);

/* NULL if the edited file is as the plan wants it. Otherwise this completes a sentence about it. */
const char *trim_plan_mismatch(Arena *arena, const TrimPlan *plan, const Binary *edited);

#endif
