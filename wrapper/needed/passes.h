/* The checks of a simulated process. For use inside needed/ only. */
#ifndef ASNEEDED_NEEDED_PASSES_H
#define ASNEEDED_NEEDED_PASSES_H

#include "needed/simulation.h"

/*
 * suspects.c: The references that could bind elsewhere in a simulation. A reference can only lose
 * its definition if the defining library is dropped, is deferred, or now comes after another
 * library that defines the name. Most simulations have few such references.
 */

typedef struct {
    const Loaded *user;
    const LateLoad *load; /* that loads the user, or that its stub makes; NULL for start-up */
    const Symbol *reference;
    Binding was;
    bool sole; /* as in CachedBinding */
} Suspect;

typedef VEC(Suspect) SuspectList;

typedef struct {
    NameFilter names; /* zeroed if there is no such name */
    bool any_moved;   /* some library is no longer loaded, or has moved in the lookup order */
    SuspectList all;
} Suspects;

Suspects suspects_find(const SimulatedProcess *sim);

/* False only if the name is sure to resolve as before. The names of libraries count too. */
bool suspects_may_have(const Suspects *suspects, uint32_t hash);

/* Adds the suspect references of the objects that `load` brings in. */
void suspects_add_load(const SimulatedProcess *sim, const Suspects *suspects, const LateLoad *load,
                       SuspectList *list);

/*
 * The passes. Each one checks a clause of the guarantee for dropping, in a file of that name, or is
 * in obstacles.c and concerns deferring.
 */

typedef Change Pass(SimulatedProcess *sim, const Suspects *suspects);

Pass pass_places, pass_unreadable, pass_bindings, pass_discarded_code; /* bindings.c */
Pass pass_self_registration, pass_forwarding, pass_constructor_order, pass_names, pass_stack;
Pass pass_local_plugin, pass_plugins;
Pass pass_dlopen_flags, pass_static_tls; /* dlopen.c */
Pass pass_obstacles, pass_risks;         /* obstacles.c */

/* The check of pass_bindings, for the given references. */
Change bindings_compare(const SimulatedProcess *sim, SuspectList suspects);

/* Whether the file may be opened with RTLD_LOCAL in this process, or belong to a plugin that is. */
bool local_plugin_is_possible(const SimulatedProcess *sim);

/* What would bind differently in the load if the file is not global. Strings do not count. */
Cause local_plugin_cause(SimulatedProcess *sim, const LateLoad *load);

/* Whether what the load brings would bind as it does today, although the file is not global. */
bool local_plugin_can_open(SimulatedProcess *sim, const LateLoad *load);

/* Follows a call of an object that `load` brings through every object that may pass it on. */
Change forwarding_compare(const SimulatedProcess *sim, const LateLoad *load, Binding call);

/*
 * Whether a library that is no longer loaded would have registered itself with the opened library.
 */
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

/* The cache key, or NULL if the result may depend on something that a key cannot hold. */
const char *memo_key(const SimulatedProcess *sim);

/* Whether the result is known. `pass` is the index of the pass that found the change. */
bool memo_recall(const SimulatedProcess *sim, const char *key, Change *change, size_t *pass);

/* Call it after the passes have run. */
void memo_store(const SimulatedProcess *sim, const char *key, Change change, size_t pass);

#endif
