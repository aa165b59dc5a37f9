/*
 * A link knows only its own output, and a program that leaned on a dropped entry would fail to link
 * later. After `trim` it would fail to run, so each drop is tried in every process that the other
 * files make, and against what their plugins may expect of a host.
 */
#ifndef ASNEEDED_TRIM_PROTECT_H
#define ASNEEDED_TRIM_PROTECT_H

#include "trim/tree.h"

/* If another file would notice these removals, keeps the one that is to blame. */
void tree_protect(Arena *arena, const TrimTree *tree, const TreeFile *file, Removals removals);

#endif
