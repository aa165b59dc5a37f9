/*
 * Replaces a file by a pruned copy. Its other hard links, as into a package cache, and a process
 * that is running it, keep the old one. However this process ends, each name is old or new.
 */
#ifndef ASNEEDED_TRIM_REPLACE_H
#define ASNEEDED_TRIM_REPLACE_H

#include "elf/prune.h"

/*
 * `paths` are the real paths of those links of one file that get the copy, and `identity` is the
 * one that the file had when it was read. The error does not name the file.
 */
bool replace_pruned(Arena *arena, Strings paths, const char *identity, Pruning pruning,
                    Error *error);

#endif
