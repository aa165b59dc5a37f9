/* What files would load, as text, JSON or a Graphviz graph. */
#ifndef ASNEEDED_AUDIT_TREE_H
#define ASNEEDED_AUDIT_TREE_H

#include "loader/closure.h"
#include "report/format.h"

typedef struct {
    const char *file;
    const Closure *closure; /* NULL for a file that loads nothing */
} Tree;

typedef VEC(Tree) Trees;

/* They take Trees. */
extern const Format tree_formats[];

#endif
