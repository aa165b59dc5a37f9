/*
 * Findings that are known already: the output of an earlier `check --format json`.
 *
 * The tree may have moved since, so a path in the baseline means the checked file whose own path
 * has the longest ending in common with it. That ending must hold all of the file's way down from
 * the argument: in `check new`, old/lib/libz.so means new/lib/libz.so, and never new/bin/libz.so.
 * If no file has such an ending, the one file whose path differs only in its versions is meant.
 */
#ifndef ASNEEDED_CHECK_BASELINE_H
#define ASNEEDED_CHECK_BASELINE_H

#include "base/error.h"
#include "judge/finding.h"

typedef struct {
    const char *file;
    Fault fault;       /* FAULT_COUNT for one that a later release wrote, which excuses nothing */
    const char *about; /* the library; or all that was said, if there is no library and no symbol */
    Strings symbols, versions;
    bool warning;
} KnownFinding;

typedef VEC(KnownFinding) Baseline;

/* The cause of a failure does not name the file. */
bool baseline_parse(Arena *arena, Bytes text, Baseline *baseline, Error *error);

/* `path` may be a pipe. */
bool baseline_read(Arena *arena, const char *path, Baseline *baseline, Error *error);

/*
 * Takes out the findings that the baseline holds, and returns how many. Each known finding excuses
 * one at most, and none that has a new symbol or version. A known warning excuses no error. `files`
 * are all that were checked under `roots`.
 */
size_t baseline_apply(Arena *arena, Baseline baseline, Strings roots, Strings files,
                      Findings *findings);

#endif
