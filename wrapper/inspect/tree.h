/* What files would load. */
#ifndef ASNEEDED_INSPECT_TREE_H
#define ASNEEDED_INSPECT_TREE_H

#include "inspect/deferred.h"
#include "output/format.h"

typedef struct {
    const char *file;
    const Closure *closure; /* NULL for a file that loads nothing */
    const char **packages;  /* for each position, the one that owns that library, or NULL */
    DeferredList deferred;
} Tree;

typedef struct {
    VEC(Tree) all; /* without the files that cannot be described at all */
    Strings warnings, errors;
} Trees;

/* The result lies in the arena of the loader's store. */
Trees trees_describe(Loader *loader, Strings files);

/* What to call a member of the tree's closure. */
const char *tree_name(const Tree *tree, const Loaded *loaded);

/* What `tree` can print. Each format takes Trees. */
extern const Format tree_formats[];

#endif
