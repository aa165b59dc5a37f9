/* Moves --as-needed to the front of a plain line, as libtool writes them. */
#ifndef ASNEEDED_REWRITE_HOIST_H
#define ASNEEDED_REWRITE_HOIST_H

#include "rewrite/scope.h"

/*
 * Why the line is not plain, as a clause; or NULL. Any line can be pruned, so these err on that
 * side. The first looks at its words alone, and the second at its files.
 */
const char *hoist_obstacle_in_words(Arena *arena, const Command *command);
const char *hoist_obstacle_in_files(LinkFiles *files, const Command *command, Inputs *inputs,
                                    const RuleSet *set);

#endif
