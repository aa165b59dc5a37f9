/* Compares dependencies between releases: the commands diff and snapshot. */
#ifndef ASNEEDED_INSPECT_DIFF_H
#define ASNEEDED_INSPECT_DIFF_H

#include "elf/binary.h"
#include "loader/store.h"
#include "output/output.h"

/* diff.c: How the dependencies of two files, or of two trees, differ. */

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

/* diff_pairs.c: Which file of a new tree takes the place of which file of an old one. */

typedef struct DiffFile {
    const char *name;     /* the way down from the top of its tree */
    const Binary *binary; /* NULL if it cannot be read */
    const struct DiffFile *partner;
} DiffFile;

typedef VEC(DiffFile) DiffFiles;

/* Sets `partner` in those that have one, and reorders both lists. */
void diff_files_pair(Arena *arena, DiffFiles old, DiffFiles new);

void diff_files_join(DiffFile *old, DiffFile *new);

/* snapshot.c: Rules that fix the current DT_NEEDED lists and deferred libraries. */

typedef struct {
    const char *path;     /* absolute and clean, as sections are matched against it */
    const char *relative; /* the file's path below the directory that was named */
    Strings needed, deferred;
} SnapshotEntry;

typedef VEC(SnapshotEntry) Snapshot;

/* It takes a Snapshot. */
extern const Format snapshot_format;

#endif
