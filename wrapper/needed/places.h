/* Whether a library is still the same file when another object is the first to ask for it. */
#ifndef ASNEEDED_NEEDED_PLACES_H
#define ASNEEDED_NEEDED_PLACES_H

#include "loader/closure.h"

/*
 * `requester` is a member of the closure, or a copy of one in `arena`. If the loader finds the
 * library by another path than today, `found` gets that.
 */
bool places_are_alike(Arena *arena, const Closure *closure, const Loaded *library,
                      Loaded *requester, const char *name, Found *found);

#endif
