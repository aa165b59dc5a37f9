/* The checks of a simulated process. For use inside needed/ only. */
#ifndef ASNEEDED_NEEDED_PASSES_H
#define ASNEEDED_NEEDED_PASSES_H

#include "needed/simulation.h"

/*
 * suspects.c: The references that a simulation could bind elsewhere. One can only lose a definition
 * whose library has left, loads late, or has fallen behind another that has the name too. Most
 * simulations have few.
 */

typedef struct {
    const Loaded *user;
    const LateLoad *load; /* that brings the user, or that its stub makes; NULL for start-up */
    const Symbol *reference;
    Binding was;
    bool sole; /* as in Bound */
} Suspect;

typedef VEC(Suspect) SuspectList;

typedef struct {
    NameFilter names; /* zeroed if there is no such name */
    bool any_moved;   /* some library has left, or has changed its place */
    SuspectList all;
} Suspects;

Suspects suspects_find(const SimulatedProcess *sim);

/* False only if the name is sure to be found as it is today. The names of libraries count too. */
bool suspects_may_have(const Suspects *suspects, uint32_t hash);

/* Those of the objects that `load` brings. */
void suspects_add_load(const SimulatedProcess *sim, const Suspects *suspects, const LateLoad *load,
                       SuspectList *list);

/*
 * What can stand in the way of a verdict. Each pass is a clause of the guarantee for dropping, in a
 * file of that name, or it is in obstacles.c and concerns deferring.
 */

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

/*
 * memo.c: Remembers between links what the passes have found in a simulation. A build links against
 * the same libraries many times, and nearly all of the work is about the libraries alone.
 */

/* The simulation's name in the cache, or NULL if its result may depend on more than a name holds.
 */
const char *memo_key(const SimulatedProcess *sim);

/* Whether the result is known. `pass` is the index of the pass that found the change. */
bool memo_recall(const SimulatedProcess *sim, const char *key, Change *change, size_t *pass);

/* Call it after the passes have run. */
void memo_store(const SimulatedProcess *sim, const char *key, Change change, size_t pass);

#endif
