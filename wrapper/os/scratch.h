/* A temporary directory that is removed however this process ends, short of SIGKILL. */
#ifndef ASNEEDED_OS_SCRATCH_H
#define ASNEEDED_OS_SCRATCH_H

#include "base/error.h"

/*
 * The real path of a new directory, or NULL. The caller goes on as a child. Its parent only waits,
 * removes the directory, and then ends as the child did, or by the signal that it was sent.
 */
const char *scratch_enter(Error *error);

/* Lets the owner read and remove all that is below `path`, whatever modes it was given. */
void scratch_open_up(const char *path);

/* Removes a file or a whole tree. Follows no symlink. */
void scratch_remove(const char *path);

#endif
