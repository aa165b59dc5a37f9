/* Symbol versions such as GLIBC_2.17: a family, and a number with dots. */
#ifndef ASNEEDED_RULES_VERSION_H
#define ASNEEDED_RULES_VERSION_H

#include <stdbool.h>

/* GLIBC_2.36 for the marker GLIBC_ABI_DT_RELR, and any other version as it is. */
const char *version_as_release(const char *version);

bool version_is_numbered(const char *version);
bool version_same_family(const char *a, const char *b);

/* The two must be of one family. */
bool version_is_newer(const char *version, const char *limit);

#endif
