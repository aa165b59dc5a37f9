/* What a finding about a package's file means for its recipe. */
#ifndef ASNEEDED_PACKAGES_ADVICE_H
#define ASNEEDED_PACKAGES_ADVICE_H

#include "judge/finding.h"
#include "loader/loader.h"
#include "packages/definers.h"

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
