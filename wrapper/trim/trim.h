/* Takes unused entries out of the NEEDED lists of finished files. */
#ifndef ASNEEDED_TRIM_TRIM_H
#define ASNEEDED_TRIM_TRIM_H

#include "needed/removal.h"
#include "rules/rules.h"

typedef struct {
    const char *file;
    Strings dropped;
    Removals kept; /* those that the file does not use, and that no rule holds */
} Trimmed;

typedef struct {
    bool dry_run;
    size_t checked;
    VEC(Trimmed) files; /* only those with something to tell, by name */
    Strings foreign;    /* as in Walk */
    Strings outside;    /* symlinks in a directory that lead out of the paths */
    Strings errors;
} Trim;

/* The result lies in the arena of the loader's store. */
Trim trim_paths(Loader *loader, Rules *rules, Strings paths, bool dry_run);

#endif
