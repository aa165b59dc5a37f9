/* Finds, in the output of the line as written, the libraries that can go. */
#ifndef ASNEEDED_REWRITE_DROP_H
#define ASNEEDED_REWRITE_DROP_H

#include "link/result.h"
#include "rewrite/hoist.h"

typedef struct {
    const char *library;
    const char *obstacle; /* why it stays, as a clause; NULL if it can go */
    Edits edits;          /* that make it go */
    bool refused;         /* the obstacle showed only in a trial link */
} Drop;

typedef VEC(Drop) Drops;

/*
 * One for each entry of the output's NEEDED list. `made` is the drops that it was linked with.
 * Those of `earlier` that were refused stay so, and the others are planned around them.
 */
Drops drop_plan(const LinkResult *written, const Hoist *hoist, Edits made, Drops earlier);

/* How a relinked output differs from the one as written, or NULL if the program is the same. */
const char *drop_difference(const LinkResult *written, const Hoist *hoist, const LinkResult *trial);

#endif
