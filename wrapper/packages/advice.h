/* What a finding about a package's file means for its recipe. */
#ifndef ASNEEDED_PACKAGES_ADVICE_H
#define ASNEEDED_PACKAGES_ADVICE_H

#include "judge/finding.h"
#include "loader/loader.h"
#include "loader/store.h"
#include "packages/installed.h"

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
