/* Noticing that a build under `run` has got past the wrapper. */
#ifndef ASNEEDED_SHIMS_WATCH_H
#define ASNEEDED_SHIMS_WATCH_H

#include "base/text.h"

#include <time.h>

typedef struct {
    Arena *arena;
    const char *shims;  /* their directory */
    Strings links;      /* the symlinks that were in it at the start */
    Strings stamps;     /* one for each of those */
    const char *marker; /* a directory that the first link removes, or NULL */
    struct timespec start;
} Watch;

/* Sets a variable that the build has to inherit. */
Watch watch_start(Arena *arena, const char *shims);

/* Called by a wrapper: tells the `run` above it that a link has been seen. */
void watch_note_link(void);

/* Whether a shim has been removed since the start, even if it has been made again. */
bool watch_lost_shims(const Watch *watch);

/* Removes the marker. Returns whether any link was seen, or true if that cannot be known. */
bool watch_end(const Watch *watch);

/*
 * A program or shared library that has been written since the start, in the working directory or
 * in one that the command names; or NULL. `complete` is cleared if there is too much to look at.
 */
const char *watch_new_output(const Watch *watch, Strings command, bool *complete);

#endif
