/* What the wrappers above this process have told it. */
#ifndef ASNEEDED_OS_NESTING_H
#define ASNEEDED_OS_NESTING_H

#include <stdbool.h>

enum { NESTING_DEEPEST = 16 };

typedef struct {
    unsigned depth;  /* how many wrappers are above */
    unsigned tool;   /* nesting_tag of the program that the nearest one started */
    unsigned output; /* nesting_tag of the file that one of them will judge, or 0 */
} Nesting;

Nesting nesting_inherited(void);

/* A short hash, which is never 0. */
unsigned nesting_tag(const char *path);

/* Sets what this process's children, or the program that it execs, will inherit. */
void nesting_pass_on(Nesting nesting);

#endif
