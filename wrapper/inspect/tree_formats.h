/* All that `tree` prints: text, JSON or a Graphviz graph. */
#ifndef ASNEEDED_INSPECT_TREE_FORMATS_H
#define ASNEEDED_INSPECT_TREE_FORMATS_H

#include "output/format.h"

/* They take Trees. */
extern const Format tree_formats[];

#endif
