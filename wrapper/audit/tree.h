/* What files would load, as text, JSON or a Graphviz graph. */
#ifndef ASNEEDED_AUDIT_TREE_H
#define ASNEEDED_AUDIT_TREE_H

#include "audit/deferred.h"
#include "report/format.h"

typedef struct {
    const char *file;
    const Closure *closure; /* NULL for a file that loads nothing */
    const char **packages;  /* for each position, the one that owns that library, or NULL */
    DeferredList deferred;
} Tree;

typedef VEC(Tree) Trees;

/* What to call a member of the tree's closure. */
const char *tree_name(const Tree *tree, const Loaded *loaded);

/* They take Trees. */
extern const Format tree_formats[];

#endif
