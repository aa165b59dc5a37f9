/* The records of conda and dpkg, and which package owns a library. */
#ifndef ASNEEDED_PACKAGES_OWNERS_H
#define ASNEEDED_PACKAGES_OWNERS_H

#include "base/memory.h"
#include "base/text.h"

/* An installed package, as its installer recorded it. */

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

/*
 * spec.c: One entry of a conda package's `depends`: "NAME VERSIONS BUILD" or
 * "NAME[version=V,build=B]".
 */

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

/*
 * owners.c: Which conda or Debian package owns a library. No record is read until somebody asks,
 * and then each is read once. A library's conda prefix is the nearest directory above it that has a
 * conda-meta.
 */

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
