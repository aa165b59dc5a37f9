/* What is to be done to one file. Nothing is written for it yet. */
#ifndef ASNEEDED_TRIM_PLAN_H
#define ASNEEDED_TRIM_PLAN_H

#include "trim/forwarder.h"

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
    TreeFiles witnesses; /* the files that it rests on */
    Pruning pruning;
    Forwarder *forwarder; /* NULL unless it defers */
    VEC(Outdated) outdated;
} TrimPlan;

/* `decided` is as in a Question. NULL if the file cannot be judged, for which there is an error. */
TrimPlan *trim_plan(TrimTree *tree, TreeFile *file, const Map *decided, Deferring deferring);

/* NULL if the edited file is as the plan wants it. Otherwise this completes a sentence about it. */
const char *trim_plan_mismatch(Arena *arena, const TrimPlan *plan, const Binary *edited);

#endif
