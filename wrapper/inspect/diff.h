/* How the dependencies of two files, or of two trees, differ. */
#ifndef ASNEEDED_INSPECT_DIFF_H
#define ASNEEDED_INSPECT_DIFF_H

#include "loader/store.h"
#include "output/format.h"

/* Either side is NULL if there is none. */
typedef struct {
    const char *old, *new;
} Transition;

typedef struct {
    Transition file;      /* below the two directories, or as the two files were named */
    Strings gained, lost; /* in NEEDED */
    Strings gained_deferred, lost_deferred;
    Transition rpath, runpath;
    VEC(Transition) versions; /* the newest of each family, where that has changed */
} FileDiff;

typedef struct {
    VEC(FileDiff) files; /* only those that differ, by name */
    size_t compared;
    Strings foreign; /* as in Walk */
    Strings errors;
} Diff;

/* Both must be files, or both directories. The result lies in the store's arena. */
Diff diff_paths(Store *store, const char *old, const char *new);

bool transition_is_change(Transition transition);

/* What `diff` can print. Each format takes a Diff. */
extern const Format diff_formats[];

#endif
