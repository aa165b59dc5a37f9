/* Libraries that a file loads with dlopen, and names in its note. */
#ifndef ASNEEDED_JUDGE_DEFERRED_H
#define ASNEEDED_JUDGE_DEFERRED_H

#include "loader/closure.h"

/* What a dlopen of this name from `user` would find. */
Found deferred_find(const Closure *closure, Loaded *user, const char *name);

#endif
