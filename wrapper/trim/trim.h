/* The command trim. */
#ifndef ASNEEDED_TRIM_TRIM_H
#define ASNEEDED_TRIM_TRIM_H

#include "os/process.h"
#include "output/output.h"
#include "trim/tree.h"

/* gain.c: What each program of a tree no longer loads before main. */

typedef struct {
    const char *file;
    size_t libraries, of_libraries;
    uint64_t bytes, of_bytes;
} Gain;

typedef VEC(Gain) Gains;

/*
 * `decided` is as in a Question. The largest gains come first, and programs that gain nothing are
 * left out.
 */
Gains gains_of(const TrimTree *tree, const Map *decided);

/* trim.c: Takes entries out of the NEEDED lists of finished files, or defers them. */

typedef struct {
    const char *file;
    Strings dropped;
    Verdicts deferred;
    Verdicts kept;   /* those that the file does not use, or was to defer, and that no rule holds */
    Strings created; /* the paths of its stubs file */
} Trimmed;

typedef struct {
    const char *message;
    Strings advice;
} Refusal;

typedef struct {
    bool dry_run, deferring;
    size_t checked;
    VEC(Trimmed) files; /* only those with something to report, sorted by name */
    Gains gains;        /* only when deferring */
    Strings foreign;    /* as in Walk */
    Strings outside;    /* symlinks in a directory that lead out of the paths */
    Strings vendors;    /* files that a `vendor` line names */
    Strings unused_stubs;
    VEC(Refusal) refusals; /* by rules that have no `warn` */
    Strings warnings, errors;
} Trim;

/* The result lies in the arena of the loader's store. An interrupt stops it between two files. */
Trim trim_tree(TrimTree *tree, Supervisor *supervisor, bool dry_run, bool deferring);

/* They take a Trim. */
extern const Format trim_formats[];

#endif
