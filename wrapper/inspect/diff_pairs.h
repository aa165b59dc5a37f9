/* Which file of a new tree takes the place of which file of an old one. */
#ifndef ASNEEDED_INSPECT_DIFF_PAIRS_H
#define ASNEEDED_INSPECT_DIFF_PAIRS_H

#include "elf/binary.h"

typedef struct Member {
    const char *name;     /* the way down from the top of its tree */
    const Binary *binary; /* NULL if it cannot be read */
    const struct Member *partner;
} Member;

typedef VEC(Member) Members;

/* Sets `partner` in those that have one, and reorders both lists. */
void members_pair(Arena *arena, Members old, Members new);

void members_join(Member *old, Member *new);

#endif
