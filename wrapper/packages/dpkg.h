/* dpkg's records of what is installed: var/lib/dpkg/info/PACKAGE[:ARCH].list, a path a line. */
#ifndef ASNEEDED_PACKAGES_DPKG_H
#define ASNEEDED_PACKAGES_DPKG_H

#include "packages/package.h"

/*
 * The records in this info directory, with only the files that are named like libraries: the
 * others are sixty times as many. One that is damaged is left out, with an error. The first reads
 * those with an ARCH, which have most libraries and little else, and the second the rest.
 */
Packages dpkg_read_multiarch(Arena *arena, const char *dir, Strings *errors);
Packages dpkg_read_others(Arena *arena, const char *dir, Strings *errors);

#endif
