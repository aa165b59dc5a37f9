/* An object that calls dlsym or dlopen may use any of its strings as a name. */
#include "loader/runtime.h"
#include "needed/passes.h"
#include "needed/traits.h"

static Change compare_symbol(Trial *trial, const Loaded *user, const LateLoad *load,
                             const char *name) {
    Symbol symbol = symbol_named(name, 0);
    Binding was = process_look_up(trial->process, NULL, &symbol);
    if (!was.provider || !trial_member(trial, was.provider)->guarded)
        return forwarding_compare(trial, load, was);
    /* The stubs of another output hold the names of what they load for themselves. */
    if (dlopen_notes_deferring(&user->found.binary->dlopen, was.provider->name))
        return (Change){0};
    /* MPICH defines cudaFree, and has that name for its own handle of libcudart. */
    if (trial_member(trial, was.provider)->loads &&
        symbol_find_default(loaded_symbols(user), &symbol) &&
        traits_names_library(trial->closure, user, was.provider))
        return (Change){0};
    Binding now = trial_look_up(trial, NULL, NULL, &symbol);
    if (!now.provider && load)
        now = trial_look_up(trial, load, NULL, &symbol);
    if (process_is_same_definition(was, now))
        return forwarding_compare(trial, load, was);
    return change_of(REASON_DLSYM, user, name, was.provider);
}

static bool any_runs_at_exit(const Trial *trial, LoadedList list) {
    EACH (loaded, list)
        if (!runtime_is_any(*loaded) && traits_runs_at_exit(trial->closure, *loaded))
            return true;
    return false;
}

/*
 * A library that is loaded later is finalised sooner, and its exit handlers come before any
 * destructor. That is harmless for a driver, which its vendor's runtime always opens with dlopen.
 */
static bool ends_out_of_turn(const Trial *trial, const LateLoad *opened) {
    bool handlers = false, destructors = false;
    EACH (loaded, opened->brought) {
        handlers = handlers || traits_has_exit_handlers(*loaded);
        destructors = destructors || traits_own_code(trial->closure, *loaded).destructors;
    }
    return !rules_name_driver(trial->set, opened->name) && (handlers || destructors) &&
           ((handlers && destructors) || any_runs_at_exit(trial, trial->early));
}

static Change compare_strings(Trial *trial, const Doubts *doubts, const Loaded *user,
                              const LateLoad *load);

static bool brings_guarded(const Trial *trial, const LateLoad *opened) {
    EACH (loaded, opened->brought)
        if (trial_member(trial, *loaded)->guarded)
            return true;
    return false;
}

/* dlopen takes a library that is loaded, and searches for any other and for all that it needs. */
static Change compare_library(Trial *trial, const Doubts *doubts, const Loaded *user,
                              const LateLoad *load, const char *name) {
    Loaded *library = map_get(&trial->closure->by_name, name);
    if (!library || !library->found.binary || trial_is_early(trial, library) ||
        late_load_rank(trial, load, library) != SIZE_MAX)
        return (Change){0};
    const Member *member = trial_member(trial, library);
    bool left_before = !member->concerned && trial_has_left(trial, library);
    if (member->at_start || !(member->guarded || left_before))
        return (Change){0};
    /* One dlopen is followed, and not a second one from what that brings. */
    if (load && !load->verdict)
        return change_of(REASON_DLOPEN, user, NULL, library);
    DoubtList references = {0};
    const LateLoad *opened = trial_open(trial, user, library, name);
    doubts_add_load(trial, doubts, opened, &references);
    if (!references.len && !brings_guarded(trial, opened))
        return (Change){0};
    bool works = !opened->misplaced && !bindings_compare(trial, references).cause.reason &&
                 local_plugin_can_open(trial, opened);
    EACH (loaded, opened->brought)
        works = works && !compare_strings(trial, doubts, *loaded, opened).cause.reason;
    if (works && !ends_out_of_turn(trial, opened))
        return self_registration_before(trial, opened);
    return change_of(works ? REASON_DLOPEN_LATE : REASON_DLOPEN, user, NULL, library);
}

static bool any_guarded_is_late(const Trial *trial) {
    EACH (library, trial->concerned)
        if (trial_member(trial, *library)->guarded && !trial_is_early(trial, *library))
            return true;
    return false;
}

static Change compare_name(Trial *trial, const Doubts *doubts, const Loaded *user,
                           const LateLoad *load, const char *name) {
    const SymbolTable *symbols = loaded_symbols(user);
    Change change = symbols->calls_dlsym ? compare_symbol(trial, user, load, name) : (Change){0};
    return !change.cause.reason && symbols->calls_dlopen
               ? compare_library(trial, doubts, user, load, name)
               : change;
}

static Change compare_strings(Trial *trial, const Doubts *doubts, const Loaded *user,
                              const LateLoad *load) {
    const SymbolTable *symbols = loaded_symbols(user);
    if (!symbols || !(symbols->calls_dlsym || symbols->calls_dlopen) || runtime_is_glibc(user))
        return (Change){0};
    Endings endings = traits_endings(trial->arena, trial->closure, user, doubts->names);
    EACH (ending, endings) {
        Change change = compare_name(trial, doubts, user, load, ending->name.name);
        if (change.cause.reason && traits_uses_string(trial->closure, user, *ending))
            return change;
    }
    /* Reading all of a file's code pays only if a name can be lost. */
    Symbols assembled =
        any_guarded_is_late(trial) ? traits_names_in_code(trial->closure, user) : (Symbols){0};
    EACH (name, assembled) {
        Change change = doubts_may_have(doubts, name->hash) && !symbol_is_linkers_own(name->name)
                            ? compare_name(trial, doubts, user, load, name->name)
                            : (Change){0};
        if (change.cause.reason)
            return change;
    }
    return (Change){0};
}

Change pass_names(Trial *trial, const Doubts *doubts) {
    Change change = {0};
    for (size_t i = 0; doubts->names.words && i < trial->early.len && !change.cause.reason; i++)
        change = compare_strings(trial, doubts, trial->early.at[i], NULL);
    EACH (load, trial->loads)
        for (size_t i = 0; doubts->names.words && i < (*load)->brought.len && !change.cause.reason;
             i++)
            change = compare_strings(trial, doubts, (*load)->brought.at[i], *load);
    return change;
}
