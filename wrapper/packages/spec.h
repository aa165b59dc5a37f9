/* One entry of a conda package's `depends`: "NAME VERSIONS BUILD" or "NAME[version=V,build=B]". */
#ifndef ASNEEDED_PACKAGES_SPEC_H
#define ASNEEDED_PACKAGES_SPEC_H

#include "base/text.h"

typedef struct {
    const char *name;
    const char *versions; /* ">=1.3.1,<2.0a0", or "" for any */
    const char *build;    /* "h4a7cf45_0", "*_cp313", or "" for any */
    bool conditional;     /* it has a "when", so it may well not be installed */
} Spec;

Spec spec_parse(Arena *arena, const char *text);

/* The one version of which it allows one build, as pin_subpackage(exact=True) writes; or NULL. */
const char *spec_pinned_version(Spec spec);

/* The lowest version that it allows, in digits and dots; or NULL if it sets no lower bound. */
const char *spec_floor(Arena *arena, Spec spec);

/* The higher of two such versions. NULL is lower than any. */
const char *spec_higher(const char *a, const char *b);

/* The lower bound of the __glibc entry of `depends`, such as "2.17"; or NULL. */
const char *spec_glibc_floor(Arena *arena, Strings depends);

#endif
