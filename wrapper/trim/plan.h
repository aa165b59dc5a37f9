/* Plans the edit of one file. */
#ifndef ASNEEDED_TRIM_PLAN_H
#define ASNEEDED_TRIM_PLAN_H

#include "defer/stubs.h"
#include "trim/tree.h"

/*
 * stubs_file.c: The small library that holds a finished file's stubs, one for all that the file
 * defers.
 *
 * The functions that the file imports get new names, which only this library defines. So nothing
 * else can bind to a stub, dlsym finds none, and the stubs need no symbol versions. The file needs
 * the library by a plain name, since linkers and packaging tools do not expand $ORIGIN in one.
 */

typedef struct {
    const char *name;
    const Binary *user;
    StubSpec spec;
    Strings needed;      /* its own entries */
    Strings dirs;        /* one for each directory that $ORIGIN can stand for in the user */
    const char *built;   /* where it lies until it is installed; NULL if it is not there */
    const char *problem; /* why not */
} StubsFile;

/* For each entry of the question's file, the reason why a stubs file cannot serve it, if any. */
const Cause *stubs_file_holds(Arena *arena, const TreeFile *file, TreeFiles dependents,
                              const Question *question);

/*
 * NULL if no verdict defers. Otherwise `pruning` gains the edits that make the file use the stubs
 * file.
 */
StubsFile *stubs_file_plan(Arena *arena, const TreeFile *file, const Question *question,
                           Verdicts verdicts, Pruning *pruning);

/* The rest runs tools, and is in stubs_file_tools.c. */

/* Whether a patchelf is installed that is new enough. */
bool stubs_file_check_patchelf(Arena *arena, Error *error);

/* Sets `built` or `problem`. Threads may call this at once, with one scratch directory. */
void stubs_file_build(Arena *arena, StubsFile *stubs_file, const char *scratch);

/* Makes a copy of the user need the stubs file, in the place of the libraries that it defers. */
bool stubs_file_edit_user(Arena *arena, const StubsFile *stubs_file, const char *copy,
                          Pruning pruning, Error *error);

/* plan.c: What is to be done to one file. Nothing is written for it yet. */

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
    TreeFiles dependents; /* the files that the plan depends on */
    Pruning pruning;
    StubsFile *stubs_file; /* NULL unless it defers */
    VEC(Outdated) outdated;
} TrimPlan;

/* The verdicts of proposal_for. No process has been simulated yet. */
TrimPlan *trim_plan_propose(TrimTree *tree, TreeFile *file, Deferring deferring);

/* `decided` is as in a Question. False if the file cannot be judged, for which there is an error.
 */
bool trim_plan_decide(TrimTree *tree, TrimPlan *plan, const Map *decided, Deferring deferring);

/* NULL if the edited file is as the plan wants it. Otherwise this completes a sentence about it. */
const char *trim_plan_mismatch(Arena *arena, const TrimPlan *plan, const Binary *edited);

#endif
