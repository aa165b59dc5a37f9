/* The environment in which a build reaches asneeded under its compilers' own names. */
#ifndef ASNEEDED_SHIMS_MASQUERADE_H
#define ASNEEDED_SHIMS_MASQUERADE_H

#include "base/error.h"
#include "os/environment.h"

/*
 * Makes the shims under `root`, or in the usual place if that is NULL, and gives the variables to
 * set. `command` is what will be run, if that is known. Applied to its own result, it gives the
 * same environment.
 */
bool masquerade(Arena *arena, const char *root, Strings command, Variables *variables,
                Error *error);

#endif
