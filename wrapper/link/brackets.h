/* Pairs of flags that have lost the archives between them. */
#ifndef ASNEEDED_LINK_BRACKETS_H
#define ASNEEDED_LINK_BRACKETS_H

#include "link/inputs.h"

/*
 * Each gives a sentence if the line has such a pair with no input in it, and one of `inputs` is an
 * archive that may have stood there. Otherwise NULL.
 */
const char *brackets_empty_whole_archive(Arena *arena, const LinkLine *line, InputList inputs);
const char *brackets_empty_group(Arena *arena, const LinkLine *line, InputList inputs);

#endif
