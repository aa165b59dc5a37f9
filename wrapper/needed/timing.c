/*
 * When a deferred library loads. Loading at its first call is the same program only if nothing
 * depends on what loading does, or on when and where it is done. Otherwise it loads at start.
 */
#include "loader/runtime.h"
#include "needed/passes.h"
#include "needed/traits.h"

#include <string.h>

static const char *const exit_registrars[] = {"__cxa_atexit", "atexit", "on_exit", NULL};

/* After any of these, the library may no longer be found or opened. */
static const char *const confiners[] = {"chroot",  "pivot_root",   "setns",
                                        "unshare", "seccomp_load", NULL};

static const char *const error_readers[] = {"dlerror", NULL};

static const char *import_among(const Loaded *loaded, const char *const *names) {
    const SymbolTable *symbols = loaded_symbols(loaded);
    for (size_t i = 0; symbols && i < symbols->references.len; i++)
        if (symbol_is_import(symbols->references.at[i]) &&
            text_among(symbols->references.at[i]->name, names))
            return symbols->references.at[i]->name;
    return NULL;
}

static bool runs_at_start(const Trial *trial, const Loaded *loaded) {
    return traits_own_code(trial->closure, loaded).constructors;
}

bool timing_has_exit_handlers(const Loaded *loaded) {
    return !runtime_is_any(loaded) && import_among(loaded, exit_registrars);
}

bool timing_runs_at_exit(const Trial *trial, const Loaded *loaded) {
    return traits_own_code(trial->closure, loaded).destructors || timing_has_exit_handlers(loaded);
}

static const bool *all_positions(const Trial *trial) {
    size_t size = trial->closure->order.len * sizeof(bool);
    return memset(arena_bytes(trial->arena, size), true, size);
}

/* For each position, whether such code of a library other than the file can get there. */
static bool *reached_by(const Trial *trial, bool (*runs)(const Trial *, const Loaded *)) {
    bool *reached = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    const bool *everywhere = all_positions(trial);
    EACH (library, trial->closure->order) {
        if (reached[(*library)->position] || *library == trial->file || !(*library)->parent ||
            trial_has_left(trial, *library) || !runs(trial, *library))
            continue;
        reached[(*library)->position] = true;
        Callees callees = process_reach(trial->arena, trial->process, *library, everywhere);
        EACH (callee, callees)
            reached[callee->provider->position] = true;
    }
    return reached;
}

bool timing_may_run_first(Trial *trial, const Loaded *loaded) {
    if (!trial->runs_first)
        trial->runs_first = reached_by(trial, runs_at_start);
    return trial->runs_first[loaded->position];
}

/* What the file's own code shows, whichever library it defers. */
typedef struct {
    Cause cause;
    bool calls_at_exit;    /* from an exit handler or a destructor: its own, or a user's */
    bool calls_finalising; /* from a destructor, likewise */
} Opener;

static Cause cause_in_opener(const Trial *trial) {
    const Loaded *file = trial->file;
    const Loaded *confined[] = {file, trial->closure->order.at[0]};
    for (size_t i = 0; i < COUNT(confined); i++) {
        const char *confiner = import_among(confined[i], confiners);
        if (confiner)
            return change_of(REASON_CONFINED, confined[i], confiner, NULL).cause;
    }
    if (import_among(file, error_readers))
        return change_of(REASON_DLERROR, file, NULL, NULL).cause;
    Strings run_path = binary_run_path(trial->arena, file->found.binary);
    /* CMake pads it with empty entries, and meson with XXXX, for what they write when installing.
     */
    EACH (dir, run_path)
        if ((*dir)[strspn(*dir, "X")] && search_is_relative(*dir))
            return (Cause){REASON_RELATIVE, .other = *dir};
    return traits_is_allocator(file) ? (Cause){.reason = REASON_ALLOCATOR} : (Cause){0};
}

static Opener opener_of(const Trial *trial) {
    const Loaded *file = trial->file;
    bool finalising = file->found.binary->kind == BINARY_LIBRARY ||
                      traits_own_code(trial->closure, file).destructors ||
                      reached_by(trial, timing_runs_at_exit)[file->position];
    return (Opener){cause_in_opener(trial), finalising || timing_has_exit_handlers(file),
                    finalising};
}

/* What is known of one object, whichever load brings it. */
typedef struct {
    bool known, registers_exit_handlers;
    OwnCode code;
    Cause registration;
} Latecomer;

static const Latecomer *latecomer(const Trial *trial, Latecomer *all, const Loaded *loaded,
                                  const bool *late) {
    Latecomer *one = &all[loaded->position];
    if (one->known || runtime_is_any(loaded))
        return one;
    *one = (Latecomer){true, timing_has_exit_handlers(loaded),
                       .code = traits_own_code(trial->closure, loaded)};
    one->registration = self_registration_of(trial, loaded, late).cause;
    return one;
}

/*
 * Exit handlers run in the reverse order of their registration, so one that a constructor registers
 * late runs early. Once destructors have begun, musl loads nothing, and glibc never finalises what
 * it loads.
 */
static Cause cause_in_load(const Trial *trial, const Opener *opener, const LateLoad *load,
                           Latecomer *all, const bool *late) {
    const Loaded *handling = NULL, *finalised = NULL;
    Cause registration = {0};
    bool constructs = false;
    LoadedList started = trial_started_by(trial, load);
    EACH (loaded, started) {
        const Latecomer *one = latecomer(trial, all, *loaded, late);
        constructs = constructs || one->code.constructors;
        handling = !handling && one->registers_exit_handlers ? *loaded : handling;
        finalised = !finalised && one->code.destructors ? *loaded : finalised;
        registration = registration.reason ? registration : one->registration;
    }
    if (handling && constructs && opener->calls_at_exit)
        return change_of(REASON_EXIT_HANDLERS, NULL, NULL, handling).cause;
    if (handling && constructs && finalised)
        return change_of(REASON_OWN_EXIT_ORDER, NULL, NULL, handling).cause;
    if (opener->calls_finalising && (finalised || trial->closure->search.platform->musl))
        return (Cause){.reason = REASON_DESTRUCTOR};
    return registration.reason ? registration : opener->cause;
}

Cause *timing_causes(const Trial *trial) {
    Cause *causes = NEW_ARRAY(trial->arena, Cause, trial->file->needs.len);
    const Verdict *verdicts = trial_member(trial, trial->file)->verdicts;
    Latecomer *all = NEW_ARRAY(trial->arena, Latecomer, trial->closure->order.len);
    bool *late = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (loaded, trial->closure->order)
        late[(*loaded)->position] = !trial_is_early(trial, *loaded);
    Opener opener = opener_of(trial);
    EACH (load, trial->loads)
        if (trial_is_in_question(trial, *load) && (*load)->verdict->fate == FATE_AT_CALL &&
            !(*load)->verdict->forced)
            causes[(*load)->verdict - verdicts] = cause_in_load(trial, &opener, *load, all, late);
    return causes;
}

/* musl finalises in the reverse order of loading, so even the first constructor is too late. */
static Cause finalised_early(const Trial *trial, const LateLoad *load) {
    LoadedList started = trial_started_by(trial, load);
    if (traits_own_code(trial->closure, trial->file).destructors)
        EACH (loaded, started)
            if (traits_own_code(trial->closure, *loaded).destructors)
                return change_of(REASON_FINALISED_EARLY, NULL, NULL, *loaded).cause;
    return (Cause){0};
}

/* Those with code at exit that the user's own can reach, unless they need it in their turn. */
static Callees callees_at_exit(const Trial *trial, const Loaded *user, const bool *everywhere) {
    Process *process = trial->process;
    Callees *callees = process->calls_at_exit[user->position];
    if (callees)
        return *callees;
    callees = process->calls_at_exit[user->position] = NEW(process->arena, Callees);
    Callees reached = user->parent && timing_runs_at_exit(trial, user)
                          ? process_reach(trial->arena, process, user, everywhere)
                          : (Callees){0};
    EACH (callee, reached)
        if (callee->provider->parent && callee->provider != user &&
            timing_runs_at_exit(trial, callee->provider) &&
            !process_leads_to(process, callee->provider, user))
            PUSH(process->arena, callees, *callee);
    return *callees;
}

/*
 * At exit glibc sorts the objects anew, from the one that it loaded last. The load's whole tree
 * then comes after all else, also the part of it that was there from the start. Only the order
 * that NEEDED entries give is sure to last.
 */
static Cause finalised_late(const Trial *trial, const LateLoad *load, const bool *everywhere) {
    bool moves_early = false;
    EACH (user, load->tree) {
        Callees callees = callees_at_exit(trial, *user, everywhere);
        EACH (callee, callees)
            if (trial_can_see(trial, load, callee->provider) &&
                !trial_leads_to(trial, *user, callee->provider))
                return change_of(REASON_FINALISED_LATE, *user, callee->symbol, callee->provider)
                    .cause;
        moves_early =
            moves_early || (trial_is_early(trial, *user) && timing_runs_at_exit(trial, *user));
    }
    for (size_t i = 0; moves_early && i < trial->early.len; i++) {
        const Loaded *user = trial->early.at[i];
        Callees callees = callees_at_exit(trial, user, everywhere);
        EACH (callee, callees)
            if (!process_leads_to(trial->process, user, callee->provider) &&
                trial_is_early(trial, callee->provider) &&
                late_load_rank(trial, load, callee->provider) != SIZE_MAX)
                return change_of(REASON_FINALISED_LATE, user, callee->symbol, callee->provider)
                    .cause;
    }
    return (Cause){0};
}

/* In a finished file, the forwarder's constructor loads it, and that may be the first of all to
 * run. */
static Cause started_early(const Trial *trial, const LateLoad *load, const bool *everywhere) {
    EACH (user, load->tree) {
        if (trial->closure->search.linker || runtime_is_any(*user) ||
            !traits_own_code(trial->closure, *user).constructors)
            continue;
        Callees reached = process_reach(trial->arena, trial->process, *user, everywhere);
        EACH (callee, reached)
            if (callee->provider != trial->file && trial_is_early(trial, callee->provider) &&
                late_load_rank(trial, load, callee->provider) == SIZE_MAX &&
                callee->provider->parent &&
                traits_has_constructor(trial->closure, callee->provider))
                return change_of(REASON_STARTED_EARLY, *user, callee->symbol, callee->provider)
                    .cause;
    }
    return (Cause){0};
}

/*
 * glibc sorts from the object that it loaded last. If that needs a shared file, as its plugin
 * would, the file moves behind what it has opened, and is finalised after that.
 */
static Cause overtaken(const Trial *trial, const LateLoad *load) {
    const Rule *rule = load->verdict->rule;
    const Map *called = trial->file->found.binary->kind == BINARY_LIBRARY &&
                                !trial->closure->search.platform->musl &&
                                !(rule && rule->defer.timing)
                            ? traits_calls(trial->closure, trial->file, FROM_DESTRUCTORS)
                            : NULL;
    const char *function = NULL;
    EACH (import, load->verdict->taken)
        function = called && map_has(called, (*import)->name) ? (*import)->name : function;
    EACH (loaded, load->brought)
        if (function && timing_runs_at_exit(trial, *loaded))
            return change_of(REASON_OVERTAKEN, NULL, function, *loaded).cause;
    return (Cause){0};
}

/* In a plugin, exit handlers run in the reverse order of their registration alone. */
static Cause registered_late(Trial *trial, const LateLoad *load) {
    const Rule *rule = load->verdict->rule;
    if (trial->file->found.binary->kind == BINARY_LIBRARY && !(rule && rule->defer.timing))
        EACH (loaded, load->brought)
            if (runs_at_start(trial, *loaded) && timing_has_exit_handlers(*loaded) &&
                timing_has_exit_handlers(trial->file) && timing_may_run_first(trial, trial->file))
                return change_of(REASON_REGISTERED_LATE, NULL, NULL, *loaded).cause;
    return (Cause){0};
}

/*
 * Under glibc, a plugin's first calls go to the loader even if the library has loaded at start. A
 * rule that says when, or what stands in, has been written for that library.
 */
static Cause loses_dlerror(const Trial *trial, const LateLoad *load) {
    const Rule *rule = load->verdict->rule;
    if (trial->file->found.binary->kind != BINARY_LIBRARY ||
        trial->closure->search.platform->musl ||
        (rule && (rule->defer.timing || rule->defer.has_fallback)) ||
        !import_among(trial->file, error_readers))
        return (Cause){0};
    return change_of(REASON_PLUGIN_DLERROR, trial->file, NULL, NULL).cause;
}

Cause *timing_obstacles(Trial *trial) {
    Cause *causes = NEW_ARRAY(trial->arena, Cause, trial->file->needs.len);
    const Verdict *verdicts = trial_member(trial, trial->file)->verdicts;
    const bool *everywhere = all_positions(trial);
    EACH (load, trial->loads) {
        if (!trial_is_in_question(trial, *load))
            continue;
        Cause cause = trial->closure->search.platform->musl
                          ? finalised_early(trial, *load)
                          : finalised_late(trial, *load, everywhere);
        cause = cause.reason ? cause : overtaken(trial, *load);
        cause = cause.reason ? cause : registered_late(trial, *load);
        cause = cause.reason ? cause : loses_dlerror(trial, *load);
        causes[(*load)->verdict - verdicts] =
            cause.reason ? cause : started_early(trial, *load, everywhere);
    }
    return causes;
}
