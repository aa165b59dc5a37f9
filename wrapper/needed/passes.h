/*
 * What can stand in the way of a verdict. Each pass is a clause of the guarantee for dropping, in a
 * file of that name, or it is in obstacles.c and concerns deferring. For use inside needed/ only.
 */
#ifndef ASNEEDED_NEEDED_PASSES_H
#define ASNEEDED_NEEDED_PASSES_H

#include "needed/suspects.h"

typedef Change Pass(SimulatedProcess *sim, const Suspects *suspects);

Pass pass_places, pass_unreadable, pass_bindings, pass_discarded_code; /* bindings.c */
Pass pass_self_registration, pass_forwarding, pass_constructor_order, pass_names, pass_stack;
Pass pass_local_plugin, pass_plugins;
Pass pass_dlopen_flags, pass_static_tls; /* dlopen.c */
Pass pass_obstacles, pass_risks;         /* obstacles.c */

/* For some other references than the simulation's own. */
Change bindings_compare(const SimulatedProcess *sim, SuspectList suspects);

/* Whether the file may be opened with RTLD_LOCAL in this process, or belong to a plugin that is. */
bool local_plugin_is_possible(const SimulatedProcess *sim);

/* What would bind differently in the load if the file is not global. Strings do not count. */
Cause local_plugin_cause(SimulatedProcess *sim, const LateLoad *load);

/* Whether what the load brings would bind as it does today, although the file is not global. */
bool local_plugin_can_open(SimulatedProcess *sim, const LateLoad *load);

/* Follows a call of an object that `load` brings through every object that may pass it on. */
Change forwarding_compare(const SimulatedProcess *sim, const LateLoad *load, Binding call);

/* Whether one that is not loaded by then would have registered itself with what is opened. */
Change self_registration_before(const SimulatedProcess *sim, const LateLoad *opened);

/* A call from another library's constructor that would find an import of the load unbound. */
Cause early_calls_find(SimulatedProcess *sim, const LateLoad *load);

/* Fills in the fields of the load's verdict that its stubs are made from. */
void obstacles_describe(Arena *arena, SimulatedProcess *sim, const LateLoad *load,
                        Verdict *verdict);

#endif
