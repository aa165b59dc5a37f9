/* Simulates a process in which some entries have been dropped or deferred. */
#ifndef ASNEEDED_NEEDED_SIMULATION_H
#define ASNEEDED_NEEDED_SIMULATION_H

#include "loader/closure.h"
#include "needed/process.h"
#include "needed/verdict.h"

/*
 * simulation.c: A process as it would be under some verdicts. It has the objects of the original
 * closure, in a new order: first those that are still loaded at start-up, and then, for each
 * deferred entry, what its dlopen would load. The order of those dlopen calls is unknown.
 */

/* The first difference that a pass has found. Zeroed if there is none. */
typedef struct {
    Cause cause;
    const Loaded *missed; /* the library that would have to stay as it is, or NULL */
} Change;

/* One call of dlopen. */
typedef struct {
    Loaded *user; /* with the parents that it would have */
    Loaded *library;
    const char *name;
    const Verdict *verdict; /* of the deferred entry; NULL for a dlopen of the user's own */
    LoadedList
        tree; /* the library and its dependencies, in the order in which its handle is searched */
    LoadedList brought; /* those of them that may not be loaded yet */
    bool misplaced; /* for simulation_open: a library would be found at another path than before */
    bool noted;     /* the user already defers it, as its dlopen note says */
} LateLoad;

typedef VEC(const LateLoad *) LateLoads;

typedef struct {
    const Verdict *verdicts; /* for its entries, or NULL if all stay */
    Loaded *moved;           /* with the parents that it would have; itself if they are unchanged */
    size_t rank;             /* in `early`, or SIZE_MAX */
    size_t loads;            /* how many late loads bring it */
    const LateLoad *tree_of; /* the last load that has it in its tree, */
    size_t rank_in_tree;     /* and where */
    LateLoads opened_by;     /* those of which it is the library */
    LateLoads opens;         /* those that its own stubs make */
    bool *leads_to;          /* for each position, once simulation_leads_to has been asked */
    bool at_start;           /* one of them is made before main */
    bool concerned;          /* an entry in question leads to it */
    bool guarded; /* a dropped entry leads to it, and not through a library that `drop` or `defer`
                     names */
} Member;

typedef struct {
    Arena *arena;
    Process *process;
    const Closure *closure;
    const RuleSet *set;            /* of its subject, for the passes */
    bool is_other_process;         /* likewise: the question was not about this one */
    const Loaded *file;            /* the one whose entries are in question */
    const struct Plugins *plugins; /* likewise, or NULL */
    const Map *decided;
    Member *members;  /* for each position */
    LoadedList early; /* what is loaded at start-up, in lookup order */
    LateLoads loads;
    LoadedList concerned;
    const struct Lookups **lookups; /* for local_plugin.c: those of each position, once known */
    Map aliases;                    /* the other names that libraries have been asked for by */
    bool supposing;                 /* the current load may never happen, so it is not recorded */
    bool has_supposed; /* simulation_open has been called, which searches the file system */
    Change misplaced;  /* the first library that would be found at another path than before */
} SimulatedProcess;

/* `decided` is NULL, or has the Verdicts of other files, by their binary_key. */
SimulatedProcess *simulation_load(Arena *arena, Process *process, const Loaded *file,
                                  const Verdict *verdicts, const Map *decided);

/* What the user's own dlopen of `library` would load. */
const LateLoad *simulation_open(SimulatedProcess *sim, const Loaded *user, Loaded *library,
                                const char *name);

Member *simulation_member(const SimulatedProcess *sim, const Loaded *loaded);
bool simulation_is_early(const SimulatedProcess *sim, const Loaded *loaded);

/* Whether the load is for an entry of the file in question. */
bool simulation_is_in_question(const SimulatedProcess *sim, const LateLoad *load);

/* Whether the load happens before main. */
bool simulation_is_at_start(const SimulatedProcess *sim, const LateLoad *load);

/* Whether the object is no longer loaded at all. */
bool simulation_is_unloaded(const SimulatedProcess *sim, const Loaded *loaded);

/* The library that this entry of `user` loads; NULL if the entry is dropped or deferred. */
Loaded *simulation_need(const SimulatedProcess *sim, const Loaded *user, size_t entry);

/* Whether `user` depends on `library` through entries that are kept. */
bool simulation_leads_to(const SimulatedProcess *sim, const Loaded *user, const Loaded *library);

/* Whether it is in the scope of an object that `load` brings, or with NULL of one at start-up. */
bool simulation_can_see(const SimulatedProcess *sim, const LateLoad *load, const Loaded *loaded);

/* As binding_resolve and process_look_up, for an object that `load` brings, or NULL for start-up.
 */
Binding simulation_resolve(const SimulatedProcess *sim, const LateLoad *load, const Loaded *user,
                           const Symbol *reference);
Binding simulation_look_up(const SimulatedProcess *sim, const LateLoad *load, const Loaded *after,
                           const Symbol *name);

/* What dlsym finds once the libraries that load at start are there. */
Binding simulation_look_up_in_main(const SimulatedProcess *sim, const Symbol *name);

/* The load through whose stub this reference of `user` goes, which binds to `provider`; or NULL. */
const LateLoad *simulation_stub(const SimulatedProcess *sim, const Loaded *user,
                                const Symbol *reference, const Loaded *provider);

/* What the load brings, and what the stubs of those objects load at their start. */
LoadedList simulation_started_by(const SimulatedProcess *sim, const LateLoad *load);

/* `load` may be NULL. */
bool late_load_brings(const LateLoad *load, const Loaded *loaded);

/* The position of `loaded` in the load's tree, or SIZE_MAX. */
size_t late_load_rank(const SimulatedProcess *sim, const LateLoad *load, const Loaded *loaded);

/* A change for this reason. Any of the others may be NULL. */
Change change_of(Reason reason, const Loaded *user, const char *symbol, const Loaded *missed);

/*
 * places.c: Whether a library is still the same file when another object is the first to ask for
 * it.
 */

/*
 * `requester` is a member of the closure, or a copy of one in `arena`. If the loader now finds the
 * library by another path, `found` receives that path.
 */
bool places_are_alike(Arena *arena, const Closure *closure, const Loaded *library,
                      Loaded *requester, const char *name, Found *found);

#endif
