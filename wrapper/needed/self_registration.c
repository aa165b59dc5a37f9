/*
 * No symbol shows what a library does before main. But its constructor can affect the rest of the
 * process only through the symbols that the library imports. libglog's constructor registers flags
 * with libgflags, so libglog is kept. libcudart's calls only libc, so libcudart can be dropped.
 * Destructors count too.
 */
#include "needed/passes.h"
#include "needed/traits.h"

/* A constructor does not matter if it uses only libraries that are never loaded without it. */
static Change self_registration_of(const SimulatedProcess *sim, const Loaded *library,
                                   const bool *absent) {
    Callees reached = traits_has_constructor(sim->closure, library)
                          ? process_reach(sim->arena, sim->process, library, absent)
                          : (Callees){0};
    EACH (callee, reached) {
        if (absent[callee->provider->position] && simulation_member(sim, callee->provider)->loads <=
                                                      simulation_member(sim, library)->loads)
            continue;
        Change change = change_of(REASON_CONSTRUCTOR, NULL, callee->symbol, library);
        change.cause.other =
            callee->from_host ? "the program that loads it" : loaded_name(callee->provider);
        return change;
    }
    return (Change){0};
}

static Change first_among(const SimulatedProcess *sim, LoadedList libraries, const bool *absent) {
    Change change = {0};
    EACH (library, libraries)
        if (!change.cause.reason && absent[(*library)->position] &&
            simulation_member(sim, *library)->guarded)
            change = self_registration_of(sim, *library, absent);
    return change;
}

Change self_registration_before(const SimulatedProcess *sim, const LateLoad *opened) {
    bool *absent = NEW_ARRAY(sim->arena, bool, sim->closure->order.len);
    EACH (loaded, sim->closure->order)
        absent[(*loaded)->position] =
            !simulation_can_see(sim, opened, *loaded) && !simulation_member(sim, *loaded)->at_start;
    return first_among(sim, sim->concerned, absent);
}

/*
 * A dropped entry cannot rely on a deferred library to load its dependencies, since that library
 * may be absent.
 */
Change pass_self_registration(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    bool *absent = NEW_ARRAY(sim->arena, bool, sim->closure->order.len);
    LoadedList left = {0}, dropped = {0};
    EACH (loaded, sim->closure->order)
        absent[(*loaded)->position] = !simulation_is_early(sim, *loaded);
    EACH (library, sim->concerned)
        if (simulation_is_unloaded(sim, *library))
            PUSH(sim->arena, &left, *library);
    EACH (user, sim->closure->order) {
        const Verdict *verdicts = sim->loads.len ? simulation_member(sim, *user)->verdicts : NULL;
        for (size_t i = 0; verdicts && i < (*user)->needs.len; i++)
            if (verdicts[i].fate == FATE_DROPPED &&
                (*user == sim->file || simulation_is_early(sim, *user)))
                PUSH(sim->arena, &dropped, (*user)->needs.at[i]);
    }

    Change change = first_among(sim, left, absent);
    if (change.cause.reason)
        return change;
    change =
        first_among(sim, process_tree(sim->arena, sim->process, dropped, (LoadedList){0}), absent);
    /* Keeping that entry is enough, and leaves the other deferred. */
    EACH (library, dropped)
        if (change.missed && *library &&
            (*library == change.missed || process_leads_to(sim->process, *library, change.missed)))
            return (Change){change.cause, *library};
    return change;
}
