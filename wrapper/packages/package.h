/* An installed package, as its installer recorded it. */
#ifndef ASNEEDED_PACKAGES_PACKAGE_H
#define ASNEEDED_PACKAGES_PACKAGE_H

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

#endif
