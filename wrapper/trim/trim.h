/* Takes unused entries out of the NEEDED lists of finished files. */
#ifndef ASNEEDED_TRIM_TRIM_H
#define ASNEEDED_TRIM_TRIM_H

#include "os/supervisor.h"
#include "trim/tree.h"

typedef struct {
    const char *file;
    Strings dropped;
    Verdicts kept; /* those that the file does not use, and that no rule holds */
} Trimmed;

typedef struct {
    bool dry_run;
    size_t checked, unvisited; /* the latter are left if a signal has asked it to stop */
    VEC(Trimmed) files;        /* only those with something to tell, by name */
    Strings foreign;           /* as in Walk */
    Strings outside;           /* symlinks in a directory that lead out of the paths */
    Strings errors;
} Trim;

/* The result lies in the arena of the loader's store. An interrupt stops it between two files. */
Trim trim_tree(TrimTree *tree, Supervisor *supervisor, bool dry_run);

#endif
