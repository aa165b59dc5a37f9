/* What files would load, as text, JSON or a Graphviz graph. */
#ifndef ASNEEDED_REPORT_TREE_H
#define ASNEEDED_REPORT_TREE_H

#include "loader/closure.h"

typedef struct {
    const char *file;
    const Closure *closure; /* NULL for a file that loads nothing */
} Tree;

typedef VEC(Tree) Trees;

void write_trees(Buffer *out, Trees trees, bool colour);
void write_trees_json(Buffer *out, Trees trees);
void write_trees_dot(Buffer *out, Trees trees);

#endif
