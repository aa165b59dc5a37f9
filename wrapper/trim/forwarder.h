/*
 * The small library that holds a finished file's stubs, one for all that the file defers.
 *
 * The file's imports get new names, which only this library defines. So nothing else can bind to a
 * stub, dlsym finds none, and the stubs need no symbol versions.
 */
#ifndef ASNEEDED_TRIM_FORWARDER_H
#define ASNEEDED_TRIM_FORWARDER_H

#include "defer/stubs.h"
#include "trim/tree.h"

typedef struct {
    const char *name;
    const Binary *user;
    StubSpec spec;
    const char *libc; /* as its own NEEDED list has it */
    bool needs_libdl;
    Strings dirs;         /* each that $ORIGIN can stand for in the user */
    const char *run_path; /* that the user must get to find it, or NULL */
    const char *built;    /* where it lies until it is installed; NULL if it is not there */
    const char *problem;  /* why not */
} Forwarder;

/* For each entry of the question's file, what keeps it from going through one. */
const Cause *forwarder_holds(Arena *arena, const TreeFile *file, TreeFiles witnesses,
                             const Question *question);

/* NULL if no verdict defers. Otherwise `pruning` gains what leads the file to it. */
Forwarder *forwarder_plan(Arena *arena, const TreeFile *file, const Question *question,
                          Verdicts verdicts, Pruning *pruning);

/* Sets `built` or `problem`. Threads may call this at once, with one scratch directory. */
void forwarder_build(Arena *arena, Forwarder *forwarder, const char *scratch);

/* Puts it in its directories. `created` gets each path that is new, also after a failure. */
bool forwarder_install(Arena *arena, const Forwarder *forwarder, Strings *created, Error *error);

/* Makes the room in a copy of the user that prune_file needs. */
bool forwarder_prepare_user(Arena *arena, const Forwarder *forwarder, const char *copy,
                            Pruning pruning, Error *error);

#endif
