/* Recognises file formats, and unpacks archives. */
#ifndef ASNEEDED_OS_MAGIC_H
#define ASNEEDED_OS_MAGIC_H

#include "base/text.h"

/* magic.c: What a file is, from its first bytes and its name. */

/* Zeroed where the file is shorter. */
typedef struct {
    char bytes[24];
} Magic;

typedef enum {
    PACKAGE_NONE,
    PACKAGE_DEB,
    PACKAGE_RPM,
    PACKAGE_CONDA,
    PACKAGE_WHEEL,
    PACKAGE_TAR,
} PackageKind;

/* PACKAGE_NONE for a file of any other kind, or one that cannot be read. */
PackageKind magic_package_at(const char *path);

bool magic_is_elf(const Magic *magic);

/* The name of a library that `trim --defer` writes, from a file's stem and a tag. */
#define MAGIC_STUBS "asneeded-%s-%s.stubs"
/* Where they lie if the file does not search its own directory, and the run path entry for that. */
#define MAGIC_STUBS_DIR "asneeded-stubs"
#define MAGIC_STUBS_ENTRY "$ORIGIN/" MAGIC_STUBS_DIR
bool magic_is_stubs_file(const char *name);

/* That, or a copy that `trim` is at work on. Neither is a file of a tree in its own right. */
bool magic_is_ours(const char *name);

/* "a Mach-O file" or "a package archive" for what holds code that cannot be read here; or NULL. */
const char *magic_foreign(const Magic *magic, const char *name);

/*
 * unpack.c: Unpacks archives with libarchive's bsdtar, which keeps every member inside the
 * directory.
 */

/* Creates `dir`. The cause of a failure completes a sentence about the archive. */
bool unpack(const char *archive, const char *dir, Error *error);

/* The same for an rpm, whose format 6 only rpm2archive can read. */
bool unpack_rpm(const char *archive, const char *dir, Error *error);

#endif
