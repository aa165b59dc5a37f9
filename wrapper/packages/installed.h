/* Checks an installed conda package against its declared dependencies. */
#ifndef ASNEEDED_PACKAGES_INSTALLED_H
#define ASNEEDED_PACKAGES_INSTALLED_H

#include "base/text.h"
#include "check/audit.h"
#include "judge/judge.h"
#include "loader/loader.h"
#include "loader/store.h"
#include "packages/owners.h"

#include <stdbool.h>

/* installed.c: One conda package in its prefix, and what it declares. */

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

/* known.c: What is known of conda-forge's packages beyond their records. */

/* A driver comes with the machine, and no package can bring it. The default rules have the list. */
#define KNOWN_DRIVER_RULE "system @driver"

/* The compilers add these to the dependencies of all that they build, needed or not. */
bool known_is_runtime(const char *package);

/* These have a library, but are mostly depended on to run scripts. */
bool known_is_interpreter(const char *package);

/* The package that has a library of this SONAME, for those that most machines have too; or NULL. */
const char *known_package_of(const char *library);

/*
 * depends.c: `undeclared` and `surplus`: a package's dependencies beside the libraries that its
 * files need.
 */

/* Ready once the first two fields are set. */
typedef struct {
    Owners *owners;
    const Installed *installed;
    size_t files;
    Map wanted; /* the libraries that those files need or load later, without versions */
    Map used;   /* the names of the dependencies that they have a use for */
} DependsCheck;

/* For each dynamic file of the package. The closure must have symbols. */
void depends_judge_file(DependsCheck *check, Arena *scratch, AuditedFile *file);

/* Makes the dependencies that ensure these packages count as used. */
void depends_note_use(DependsCheck *check, Packages owners);

/* After the last file, by the rules outside any section. */
void depends_judge_surplus(DependsCheck *check, const RuleSet *set, Findings *findings);

/* Makes an `undeclared` finding advise to drop the library, if the file does not use it. */
void depends_advise_if_unused(Arena *scratch, const AuditedFile *file, Finding *finding);

/* advice.c: What a finding about a package's file means for its recipe. */

/* definers.c: Which library of a prefix defines a symbol. Each is read once, and only as far as
 * there is need. */

typedef struct {
    const Package *package;
    const char *file;
    const Binary *binary;
} Definer;

typedef struct {
    Store *store;
    const char *prefix;
    VEC(Definer) libraries; /* the likeliest first */
    size_t read;            /* how many of them have been */
    Map by_symbol;
} Definers;

/* `symbols` are all that will be asked for. The store must read symbols. */
Definers definers_open(Store *store, const Installed *installed, Strings symbols);

/* The first library that `user` could be linked with for this symbol, or NULL. */
const Definer *definers_find(Definers *definers, const Binary *user, const char *symbol);

/* Stands for a file's name in the origin of the rule that holds a package to its floor. */
#define FLOOR_ORIGIN "__glibc"

typedef struct {
    Loader *loader;
    Owners *owners;
    const Installed *installed;
    const char *glibc_needed; /* by the package as a whole: "2.28", or NULL */
    /* The rest is for advice.c. */
    Map askers;   /* what is known of each package whose file asks for a library, by its name */
    Map releases; /* the first library of the dependencies under each name to link with */
    Definers definers;
    Packages to_link;
} Recipe;

/*
 * Makes each finding's advice the edit to make in the recipe. One about a library of an optional
 * dependency also becomes a warning. Returns the packages that define undefined symbols.
 */
Packages recipe_advise(Recipe *recipe, Findings findings);

#endif
