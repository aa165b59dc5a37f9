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
Pass pass_local_plugin;
Pass pass_dlopen_flags, pass_static_tls; /* dlopen.c */

/* For some other references than the trial's own. */
Change bindings_compare(const Trial *trial, DoubtList doubts);

/* For each entry of a shared file, why it cannot load later if that file is not global. */
Cause *local_plugin_causes(const Trial *trial);

/* Whether what the load brings would bind as it does today, although the file is not global. */
bool local_plugin_can_open(const Trial *trial, const LateLoad *load);

/* Follows a call of `caller`, which `load` brings, through every object that may pass it on. */
Change forwarding_compare(const Trial *trial, const LateLoad *load, const Loaded *caller,
                          Binding call);

/* Whether its constructor can use what is there without it. Calls go on through the `absent`. */
Change self_registration_of(const Trial *trial, const Loaded *library, const bool *absent);

/* Whether one that is not loaded by then would have registered itself with what is opened. */
Change self_registration_before(const Trial *trial, const LateLoad *opened);

/*
 * timing.c: for each entry of the file, why it has to load at start and not at its first call. They
 * do not depend on each other, so one trial serves them all.
 */
Cause *timing_causes(const Trial *trial);

/* Likewise, why code would run out of turn, whenever it loads. */
Cause *late_order_causes(Trial *trial);

bool timing_has_exit_handlers(const Loaded *loaded);

/* Whether it has destructors or exit handlers of its own. */
bool timing_runs_at_exit(const Trial *trial, const Loaded *loaded);

/* Whether another library's constructor can get there, before the file has loaded anything. */
bool timing_may_run_first(Trial *trial, const Loaded *loaded);

/* stubs.c: why no stubs can stand for this entry of `file`. It takes no trial. */
Cause stubs_obstacle(const Closure *closure, const Loaded *file, size_t entry,
                     const Verdict *verdict);

/* One of these functions that a constructor of `file` can call, or NULL. */
const char *stubs_called_at_start(const Closure *closure, const Loaded *file, References taken);

#endif
