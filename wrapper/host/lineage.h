/* What the wrappers above this process have told it. */
#ifndef ASNEEDED_HOST_LINEAGE_H
#define ASNEEDED_HOST_LINEAGE_H

#include <stdbool.h>

enum { LINEAGE_DEEPEST = 16 };

typedef struct {
    unsigned depth;  /* how many wrappers are above */
    unsigned tool;   /* lineage_tag of the program that the nearest one started */
    bool supervised; /* one of them will judge the link that this process is part of */
} Lineage;

Lineage lineage_inherited(void);
unsigned lineage_tag(const char *path);

/* Sets what this process's children, or the program that it execs, will inherit. */
void lineage_bequeath(Lineage lineage);

#endif
