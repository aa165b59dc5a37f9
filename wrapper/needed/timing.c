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

static bool runs_at_start(const Trial *trial, const Loaded *loaded) {
    return traits_own_code(trial->closure, loaded).constructors;
}

bool timing_has_exit_handlers(const Loaded *loaded) {
    return !runtime_is_any(loaded) && traits_import_among(loaded, exit_registrars);
}

bool timing_runs_at_exit(const Trial *trial, const Loaded *loaded) {
    return traits_own_code(trial->closure, loaded).destructors || timing_has_exit_handlers(loaded);
}

/* For each position, whether such code of a library other than the file can get there. */
static bool *reached_by(const Trial *trial, bool (*runs)(const Trial *, const Loaded *)) {
    bool *reached = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (library, trial->closure->order) {
        if (reached[(*library)->position] || *library == trial->file || !(*library)->parent ||
            trial_has_left(trial, *library) || !runs(trial, *library))
            continue;
        reached[(*library)->position] = true;
        Callees callees = process_reach(trial->arena, trial->process, *library, NULL);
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
        const char *confiner = traits_import_among(confined[i], confiners);
        if (confiner)
            return change_of(REASON_CONFINED, confined[i], confiner, NULL).cause;
    }
    if (traits_import_among(file, (const char *const[]){"dlerror", NULL}))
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
