/* Unpacks archives with libarchive's bsdtar, which keeps every member inside the directory. */
#ifndef ASNEEDED_OS_UNPACK_H
#define ASNEEDED_OS_UNPACK_H

#include "base/error.h"

/* Creates `dir`. The cause of a failure completes a sentence about the archive. */
bool unpack(const char *archive, const char *dir, Error *error);

/* The same for an rpm, whose format 6 only rpm2archive can read. */
bool unpack_rpm(const char *archive, const char *dir, Error *error);

#endif
