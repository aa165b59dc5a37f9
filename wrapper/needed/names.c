/* An object that calls dlsym or dlopen may use any of its strings as a name. */
#include "loader/loader.h"
#include "needed/passes.h"
#include "needed/traits.h"

static Change compare_symbol(SimulatedProcess *sim, const Loaded *user, const LateLoad *load,
                             const char *name) {
    Symbol symbol = symbol_named(name, 0);
    Binding was = process_look_up(sim->process, NULL, &symbol);
    if (!was.provider || !simulation_member(sim, was.provider)->guarded)
        return forwarding_compare(sim, load, was);
    /* The stubs of another output hold the names of what they load for themselves. */
    if (dlopen_notes_deferring(&user->found.binary->dlopen, was.provider->name))
        return (Change){0};
    /* MPICH defines cudaFree, and passes that name to dlsym with its own handle of libcudart. */
    if (simulation_member(sim, was.provider)->loads &&
        symbol_find_default(loaded_symbols(user), &symbol) &&
        traits_names_library(sim->closure, user, was.provider))
        return (Change){0};
    Binding now = simulation_look_up(sim, NULL, NULL, &symbol);
    if (!now.provider && load)
        now = simulation_look_up(sim, load, NULL, &symbol);
    if (process_is_same_definition(was, now))
        return forwarding_compare(sim, load, was);
    return change_of(REASON_DLSYM, user, name, was.provider);
}

static bool any_runs_at_exit(const SimulatedProcess *sim, LoadedList list) {
    EACH (loaded, list)
        if (!runtime_is_any(*loaded) && traits_runs_at_exit(sim->closure, *loaded))
            return true;
    return false;
}

/*
 * A library that is loaded later has its destructors run sooner, and its exit handlers run before
 * any destructor. That is harmless for a driver, which its vendor's runtime always opens with
 * dlopen.
 */
static bool reorders_destructors(const SimulatedProcess *sim, const LateLoad *opened) {
    bool handlers = false, destructors = false;
    EACH (loaded, opened->brought) {
        handlers = handlers || traits_has_exit_handlers(*loaded);
        destructors = destructors || traits_own_code(sim->closure, *loaded).destructors;
    }
    return !rules_name_driver(sim->set, opened->name) && (handlers || destructors) &&
           ((handlers && destructors) || any_runs_at_exit(sim, sim->early));
}

static Change compare_strings(SimulatedProcess *sim, const Suspects *suspects, const Loaded *user,
                              const LateLoad *load);

static bool brings_guarded(const SimulatedProcess *sim, const LateLoad *opened) {
    EACH (loaded, opened->brought)
        if (simulation_member(sim, *loaded)->guarded)
            return true;
    return false;
}

/*
 * dlopen reuses a library that is already loaded. Otherwise it searches for the library and for its
 * dependencies.
 */
static Change compare_library(SimulatedProcess *sim, const Suspects *suspects, const Loaded *user,
                              const LateLoad *load, const char *name) {
    Loaded *library = map_get(&sim->closure->by_name, name);
    if (!library || !library->found.binary || simulation_is_early(sim, library) ||
        late_load_rank(sim, load, library) != SIZE_MAX)
        return (Change){0};
    const Member *member = simulation_member(sim, library);
    bool left_before = !member->concerned && simulation_is_unloaded(sim, library);
    if (member->at_start || !(member->guarded || left_before))
        return (Change){0};
    /*
     * Only one dlopen is followed, and not a second dlopen from the libraries that the first one
     * loads.
     */
    if (load && !load->verdict)
        return change_of(REASON_DLOPEN, user, NULL, library);
    SuspectList references = {0};
    const LateLoad *opened = simulation_open(sim, user, library, name);
    suspects_add_load(sim, suspects, opened, &references);
    if (!references.len && !brings_guarded(sim, opened))
        return (Change){0};
    bool works = !opened->misplaced && !bindings_compare(sim, references).cause.reason &&
                 local_plugin_can_open(sim, opened);
    EACH (loaded, opened->brought)
        works = works && !compare_strings(sim, suspects, *loaded, opened).cause.reason;
    if (works && !reorders_destructors(sim, opened))
        return self_registration_before(sim, opened);
    return change_of(works ? REASON_DLOPEN_LATE : REASON_DLOPEN, user, NULL, library);
}

static bool any_guarded_is_late(const SimulatedProcess *sim) {
    EACH (library, sim->concerned)
        if (simulation_member(sim, *library)->guarded && !simulation_is_early(sim, *library))
            return true;
    return false;
}

static Change compare_name(SimulatedProcess *sim, const Suspects *suspects, const Loaded *user,
                           const LateLoad *load, const char *name) {
    const SymbolTable *symbols = loaded_symbols(user);
    Change change = symbols->calls_dlsym ? compare_symbol(sim, user, load, name) : (Change){0};
    return !change.cause.reason && symbols->calls_dlopen
               ? compare_library(sim, suspects, user, load, name)
               : change;
}

static Change compare_strings(SimulatedProcess *sim, const Suspects *suspects, const Loaded *user,
                              const LateLoad *load) {
    const SymbolTable *symbols = loaded_symbols(user);
    if (!symbols || !(symbols->calls_dlsym || symbols->calls_dlopen) || runtime_is_glibc(user))
        return (Change){0};
    Suffixes suffixes = traits_suffixes(sim->arena, sim->closure, user, suspects->names);
    EACH (suffix, suffixes) {
        Change change = compare_name(sim, suspects, user, load, suffix->name.name);
        if (change.cause.reason && traits_uses_string(sim->closure, user, *suffix))
            return change;
    }
    /* Reading all of a file's code pays only if a name can be lost. */
    if (!any_guarded_is_late(sim))
        return (Change){0};
    Strings assembled = traits_names_in_code(sim->arena, sim->closure, user, suspects->names);
    EACH (name, assembled) {
        Change change = compare_name(sim, suspects, user, load, *name);
        if (change.cause.reason)
            return change;
    }
    return (Change){0};
}

Change pass_names(SimulatedProcess *sim, const Suspects *suspects) {
    Change change = {0};
    for (size_t i = 0; suspects->names.words && i < sim->early.len && !change.cause.reason; i++)
        change = compare_strings(sim, suspects, sim->early.at[i], NULL);
    EACH (load, sim->loads)
        for (size_t i = 0;
             suspects->names.words && i < (*load)->brought.len && !change.cause.reason; i++)
            change = compare_strings(sim, suspects, (*load)->brought.at[i], *load);
    return change;
}
