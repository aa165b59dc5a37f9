/* What files would load. */
#ifndef ASNEEDED_INSPECT_TREE_H
#define ASNEEDED_INSPECT_TREE_H

#include "inspect/deferred.h"
#include "output/format.h"
#include "rules/rules.h"

typedef struct {
    const char *file;
    const Closure *closure; /* in its host, if it has one; NULL for a file that loads nothing */
    const Closure *alone;   /* without any host */
    Loaded **parents;       /* for each position, the file that it is shown under; or NULL */
    const char **packages;  /* for each position, the one that owns that library, or NULL */
    DeferredList deferred;
} Tree;

typedef struct {
    VEC(Tree) all; /* without the files that cannot be described at all */
    Strings warnings, errors;
    Strings renames; /* for rename_paths */
} Trees;

/* An operand may be an archive, or ARCHIVE/MEMBER. The result lies in the arena of the loader's
 * store. */
Trees trees_describe(Loader *loader, Rules *rules, Strings operands);

/* What to call a member of the tree's closure. */
const char *tree_name(const Tree *tree, const Loaded *loaded);

/* The path of the program or library that loads the file as a plugin, or NULL. */
const char *tree_host(const Tree *tree);

/* Whether it is the file or one of its libraries, and not only the host's. */
bool tree_shows(const Tree *tree, const Loaded *loaded);

/* What `tree` can print. Each format takes Trees. */
extern const Format tree_formats[];

#endif
