/* Wheels, packages and tar files, as the trees that they would install. */
#ifndef ASNEEDED_CHECK_ARCHIVES_H
#define ASNEEDED_CHECK_ARCHIVES_H

#include "base/text.h"
#include "loader/store.h"
#include "os/magic.h"

typedef struct {
    const char *path; /* as it was named */
    const char *root; /* the scratch directory that holds all of it: a wheel's prefix */
    const char *dir;  /* where its members lie */
    const char
        *metadata; /* the directory of a .deb's control file or a conda package's index.json */
    PackageKind kind;
    Layers layers;    /* where the members would be installed */
    Strings symlinks; /* those of a wheel that stood for a library, and are now text files */
} Unpacked;

typedef struct {
    VEC(Unpacked) all;
    Strings errors; /* one for each archive that is not in `all` */
    Strings remarks;
    Strings renames; /* for rename_paths, so that a member is shown as ARCHIVE/MEMBER */
} Archives;

/* $PREFIX, or else $CONDA_PREFIX, or NULL. */
const char *archives_conda_prefix(void);

/* If there is any archive, it calls scratch_enter. */
Archives archives_unpack(Store *store, Strings paths);

/* Its own layers, and below them those of the packages that would be installed along with it. */
Layers archives_layers(const Archives *archives, const Unpacked *archive, const Store *store);

/* A file or directory that a command was given, or a member of an archive. */
typedef struct {
    const char *path;        /* where it can be read */
    const Unpacked *archive; /* NULL if it is in none */
} Operand;

typedef VEC(Operand) Operands;

/* Unpacks those of `paths` that are ARCHIVE or ARCHIVE/MEMBER. One that fails is left out. */
Operands archives_open(Store *store, Strings paths, Archives *archives);

/* installing.c: what installers do beyond unpacking. */

/* The directory below `root` in which pip would put the members of this wheel. */
const char *installing_site_packages(Arena *arena, const char *root, const char *wheel);

void installing_wheel(Arena *arena, Unpacked *wheel);

/* Puts `prefix` in place of the placeholder, in the binary files of a conda package. */
bool installing_conda(const Unpacked *package, const char *prefix, Error *error);

#endif
