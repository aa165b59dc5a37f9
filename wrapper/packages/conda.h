/* conda's records of what is installed in a prefix: conda-meta/NAME-VERSION-BUILD.json. */
#ifndef ASNEEDED_PACKAGES_CONDA_H
#define ASNEEDED_PACKAGES_CONDA_H

#include "base/error.h"
#include "packages/package.h"

/* Fills in all but `record`. The cause of a failure does not name the file. */
bool conda_parse_record(Arena *arena, Bytes text, Package *package, Error *error);

/* The records in this conda-meta directory. One that is damaged is left out, with an error. */
Packages conda_read(Arena *arena, const char *dir, Strings *errors);

/* The floor in the info/index.json of a package, or NULL. The cause of a failure does not name the
 * file. */
const char *conda_glibc_floor(const char *index, Error *error);

#endif
