/* An installed package, as its installer recorded it. */
#ifndef ASNEEDED_PACKAGES_PACKAGE_H
#define ASNEEDED_PACKAGES_PACKAGE_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
    const char *name;
    const char *record; /* the file that all this was read from */
    Strings files;      /* relative to the root that it is installed in */
    /* The rest is conda's only. */
    const char *version; /* may be NULL */
    Strings depends;     /* "libzlib >=1.3.1,<2.0a0" */
    Strings
        optional; /* the same for `constrains` and `extra_depends`, which need not be installed */
} Package;

typedef VEC(const Package *) Packages;

/* conda.c: conda's records of what is installed in a prefix: conda-meta/NAME-VERSION-BUILD.json. */

/* Fills in all but `record`. The cause of a failure does not name the file. */
bool conda_parse_record(Arena *arena, Bytes text, Package *package, Error *error);

/* The records in this conda-meta directory. One that is damaged is left out, with an error. */
Packages conda_read(Arena *arena, const char *dir, Strings *errors);

/* The floor in the info/index.json of a package, or NULL. The cause of a failure does not name the
 * file. */
const char *conda_glibc_floor(const char *index, Error *error);

/* dpkg.c: dpkg's records of what is installed: var/lib/dpkg/info/PACKAGE[:ARCH].list, a path a
 * line. */

/*
 * The records in this info directory, with only the files that are named like libraries: the
 * others are sixty times as many. One that is damaged is left out, with an error. The first reads
 * those with an ARCH, which have most libraries and little else, and the second the rest.
 */
Packages dpkg_read_multiarch(Arena *arena, const char *dir, Strings *errors);
Packages dpkg_read_others(Arena *arena, const char *dir, Strings *errors);

#endif
