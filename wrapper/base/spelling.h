/* Suggestions for misspelt words. */
#ifndef ASNEEDED_BASE_SPELLING_H
#define ASNEEDED_BASE_SPELLING_H

#include "base/text.h"

/* `; did you mean "deny"?` for the nearest of `choices`, or "" if none is near. */
const char *spelling_hint(Arena *arena, const char *word, Strings choices);

/* Insertions, deletions, replacements and swaps of neighbours each count as one step. */
size_t spelling_distance(Arena *arena, const char *a, const char *b);

#endif
