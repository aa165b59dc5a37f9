/*
 * What can stand in the way of a verdict. Each pass is a clause of the guarantee, or an obstacle to
 * deferring, in a file of that name. For use inside needed/ only.
 */
#ifndef ASNEEDED_NEEDED_PASSES_H
#define ASNEEDED_NEEDED_PASSES_H

#include "needed/doubts.h"

typedef Change Pass(Trial *trial, const Doubts *doubts);

Pass pass_places, pass_unreadable, pass_bindings, pass_discarded_code; /* bindings.c */
Pass pass_self_registration, pass_forwarding, pass_constructor_order, pass_names, pass_stack;
Pass pass_dlopen_flags, pass_static_tls; /* dlopen.c */

/* For some other references than the trial's own. */
Change bindings_compare(const Trial *trial, DoubtList doubts);

/* Whether what the load brings takes something from outside its tree, or gets it from there first.
 */
bool bindings_reach_outside(const Trial *trial, const LateLoad *load);

/* stubs.c: why no stubs can stand for this entry of `file`. It takes no trial. */
Cause stubs_obstacle(const Closure *closure, const Loaded *file, size_t entry, References taken);

/* One of these functions that compilers call from constructors of their own, or NULL. */
const char *stubs_called_at_start(References taken);

#endif
