/* What a finding about a package's file means for its recipe. */
#ifndef ASNEEDED_PACKAGES_ADVICE_H
#define ASNEEDED_PACKAGES_ADVICE_H

#include "judge/finding.h"
#include "loader/loader.h"
#include "packages/installed.h"

/* Stands for a file's name in the origin of the rule that holds a package to its floor. */
#define FLOOR_ORIGIN "__glibc"

typedef struct {
    Loader *loader;
    Owners *owners;
    const Installed *installed;
    const char *glibc_needed; /* by the package as a whole: "2.28", or NULL */
} Recipe;

/*
 * Makes its advice the edit to make in the recipe. If it is about a library of an optional
 * dependency, it also becomes a warning.
 */
void recipe_advise(const Recipe *recipe, Finding *finding);

#endif
