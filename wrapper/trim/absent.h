/*
 * The library to be deferred is often absent: that is why it is to be deferred. The files' imports
 * then have to tell what it defines. It is assumed to use no library that it does not list, for
 * which a `system` or `vendor` line has to vouch.
 */
#ifndef ASNEEDED_TRIM_ABSENT_H
#define ASNEEDED_TRIM_ABSENT_H

#include "trim/tree.h"

/* Has the tree's loader find a made-up library for each such name, where it finds no real one. */
void absent_presume(TrimTree *tree);

#endif
