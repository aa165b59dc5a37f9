/* Symbol versions such as GLIBC_2.17: a family, and a number with dots. */
#ifndef ASNEEDED_RULES_VERSION_H
#define ASNEEDED_RULES_VERSION_H

#include "base/text.h"

/* GLIBC_2.36 for the marker GLIBC_ABI_DT_RELR, and any other version as it is. */
const char *version_as_release(const char *version);

bool version_is_numbered(const char *version);
bool version_same_family(const char *a, const char *b);

/* The two must be of one family. */
bool version_is_newer(const char *version, const char *limit);

/* Whether it is of a family that glibc, zlib or a compiler's runtime defines. */
bool version_is_well_known(const char *version);

/* The version that a mistyped limit such as GLIBC_2_17 or GLIC_2.17 stands for, or NULL. */
const char *version_meant(Arena *arena, const char *word);

#endif
