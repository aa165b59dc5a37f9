/* What is to be done to one file. Nothing is written for it yet. */
#ifndef ASNEEDED_TRIM_PLAN_H
#define ASNEEDED_TRIM_PLAN_H

#include "trim/forwarder.h"

/* It lies in the arena of the loader's store. */
typedef struct {
    TreeFile *file;
    Verdicts verdicts;
    TreeFiles witnesses; /* the files that it rests on */
    Pruning pruning;
    Forwarder *forwarder; /* NULL unless it defers */
} TrimPlan;

/* `decided` is as in a Question. NULL if the file cannot be judged, for which there is an error. */
TrimPlan *trim_plan(TrimTree *tree, TreeFile *file, const Map *decided, Deferring deferring);

#endif
