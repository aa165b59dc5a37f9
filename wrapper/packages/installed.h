/* One conda package in its prefix, and what it declares. */
#ifndef ASNEEDED_PACKAGES_INSTALLED_H
#define ASNEEDED_PACKAGES_INSTALLED_H

#include "base/error.h"
#include "packages/owners.h"

typedef struct {
    const char *prefix;
    Packages all; /* in the prefix */
    Map by_name;  /* to the entries of `all`, by installed_key */
    const Package *package;
    Packages dependencies; /* those of its `depends` that are installed, each once */
    /*
     * From the name of each package whose libraries it may use, to the dependency that ensures that
     * package. libxml2 ensures libxml2-16, which it pins to one build, but not libzlib, which its
     * next build may do without. The package itself is there too, with NULL.
     */
    Map declared;
    Map siblings; /* the names of the other outputs of its recipe that it pins to one build */
    const char *glibc_floor; /* "2.17", or NULL */
} Installed;

bool installed_open(Owners *owners, const char *prefix, const char *name, Installed *installed,
                    Error *error);

/* conda ignores the case of a name: the recipe of pyyaml may call it PyYAML. */
const char *installed_key(Arena *arena, const char *name);

/* NULL if no package of this name is in the prefix. */
const Package *installed_find(Arena *arena, const Installed *installed, const char *name);

/*
 * Whether it may well have no binary. libxml2 has a sibling, libblas has only symlinks for
 * libraries, and libgfortran has no files, nor the floor that would show that a compiler had run.
 */
bool installed_is_wrapper(Arena *arena, const Installed *installed);

/* The packages that `package` can use but does without: those in `constrains` and `extra_depends`.
 */
Strings installed_optional(Arena *arena, const Package *package);

/*
 * The paths of its files. A symlink to a packaged file is left out, since that file is judged as
 * its owner's. So is a file that is gone, with an error if it might have been a binary, and a
 * symlink that leads nowhere, with a remark.
 */
Strings installed_files(Owners *owners, const Installed *installed, Strings *errors,
                        Strings *remarks);

/* The paths of its dependencies' programs. */
Strings installed_dependency_programs(Arena *arena, const Installed *installed);

/* A package's files that are named like a library and lie directly in lib/ or lib64/. */
Strings installed_libraries(Arena *arena, const Package *package);

#endif
