/* What a deferred library would do out of turn, even if it loads at start. */
#include "loader/runtime.h"
#include "needed/passes.h"
#include "needed/traits.h"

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
static Callees callees_at_exit(const Trial *trial, const Loaded *user) {
    Process *process = trial->process;
    Callees *callees = process->calls_at_exit[user->position];
    if (callees)
        return *callees;
    callees = process->calls_at_exit[user->position] = NEW(process->arena, Callees);
    Callees reached = user->parent && timing_runs_at_exit(trial, user)
                          ? process_reach(trial->arena, process, user, NULL)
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
static Cause finalised_late(const Trial *trial, const LateLoad *load) {
    bool moves_early = false;
    EACH (user, load->tree) {
        Callees callees = callees_at_exit(trial, *user);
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
        Callees callees = callees_at_exit(trial, user);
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
static Cause started_early(const Trial *trial, const LateLoad *load) {
    EACH (user, load->tree) {
        if (trial->closure->search.linker || runtime_is_any(*user) ||
            !traits_own_code(trial->closure, *user).constructors)
            continue;
        Callees reached = process_reach(trial->arena, trial->process, *user, NULL);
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
            if (traits_own_code(trial->closure, *loaded).constructors &&
                timing_has_exit_handlers(*loaded) && timing_has_exit_handlers(trial->file) &&
                timing_may_run_first(trial, trial->file))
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
        !traits_import_among(trial->file, (const char *const[]){"dlerror", NULL}))
        return (Cause){0};
    return change_of(REASON_PLUGIN_DLERROR, trial->file, NULL, NULL).cause;
}

Cause *late_order_causes(Trial *trial) {
    Cause *causes = NEW_ARRAY(trial->arena, Cause, trial->file->needs.len);
    const Verdict *verdicts = trial_member(trial, trial->file)->verdicts;
    EACH (load, trial->loads) {
        if (!trial_is_in_question(trial, *load))
            continue;
        Cause cause = trial->closure->search.platform->musl ? finalised_early(trial, *load)
                                                            : finalised_late(trial, *load);
        cause = cause.reason ? cause : overtaken(trial, *load);
        cause = cause.reason ? cause : registered_late(trial, *load);
        cause = cause.reason ? cause : loses_dlerror(trial, *load);
        causes[(*load)->verdict - verdicts] = cause.reason ? cause : started_early(trial, *load);
    }
    return causes;
}
