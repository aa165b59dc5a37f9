/*
 * Which conda or Debian package owns a library. No record is read until somebody asks, and then
 * each is read once. A library's conda prefix is the nearest directory above it that has a
 * conda-meta.
 */
#ifndef ASNEEDED_PACKAGES_OWNERS_H
#define ASNEEDED_PACKAGES_OWNERS_H

#include "base/map.h"
#include "packages/package.h"

typedef struct Claim {
    const Package *package;
    const char *file;
    const struct Claim *next; /* another to a file of the same name */
} Claim;

/* Ready once the first two fields are set. Answers last as long as the arena. */
typedef struct {
    Arena *arena;
    const char *sysroot; /* a real path, or NULL */
    Strings errors;      /* one for each damaged record so far, for the command to report */
    Map databases[3];    /* for each kind, by the directory of their records */
    Map real_dirs;
    Map answers, conda_answers;
} Owners;

/*
 * The name of the package, or NULL. `path` is the one that the loader opens, as in Found, and may
 * be NULL. If that is a symlink that no package owns, its target's owner is the answer.
 */
const char *owners_name(Owners *owners, const char *path);

/*
 * All conda packages that own `path` or a step on the way to its target, in that order:
 * conda-forge's libblas.so.3 is libblas's, and its target is libopenblas's.
 */
Packages owners_in_conda(Owners *owners, const char *path);

/* Every package in a conda prefix. False if it is none. */
bool owners_in_prefix(Owners *owners, const char *prefix, Packages *packages);

/* The files of a conda prefix that have this name, in whatever directory. NULL if there are none.
 */
const Claim *owners_claims(Owners *owners, const char *prefix, const char *name);

/* Whether dpkg keeps the records of this machine, or of the sysroot. */
bool owners_has_dpkg(Owners *owners);

#endif
