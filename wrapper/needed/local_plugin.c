/*
 * A shared file may be opened with RTLD_LOCAL, or belong to a plugin that is. Its libraries then
 * see it and each other, but one that it opens sees only its own tree and what is global. So
 * nothing in that tree may take a symbol from elsewhere, by a reference or by dlsym.
 */
#include "loader/runtime.h"
#include "needed/passes.h"
#include "needed/traits.h"

/* A name that an object looks up, and that the order of lookup may matter for. */
typedef struct {
    const Symbol *name;
    Binding was;
    bool by_dlsym;
} Lookup;

typedef VEC(Lookup) Lookups;

/*
 * libc is global in any process, so even a local plugin's own malloc is not the one that counts. A
 * sanitizer has to be global, and all that a program has loaded is.
 */
static bool may_be_local(const Trial *trial, const Symbol *name, const Loaded *provider) {
    static const char *const sanitizers[] = {"lib[alt]san.so*", "libclang_rt.*", NULL};
    if (!provider || (trial->closure->order.at[0]->found.binary->kind == BINARY_PROGRAM &&
                      provider != trial->file))
        return false;
    EACH (runtime, trial->process->runtimes)
        if (runtime_is_libc(*runtime) && binding_definition_in(trial->closure, *runtime, name))
            return false;
    return !text_matches_any(loaded_name(provider), sanitizers);
}

/* A sole definition there is found in any tree that the user is in. */
static bool is_at_hand(const Trial *trial, const Loaded *user, const Loaded *provider) {
    for (size_t i = 0; provider != user && i < user->needs.len; i++)
        if (trial_need(trial, user, i) == provider)
            return true;
    return provider == user;
}

/* libcudart has the name cuInit for its own handle of libcuda, whoever else defines that. */
static bool is_for_own_handle(const Trial *trial, const Loaded *user, const Symbol *name) {
    LoadedList candidates = loaded_symbols(user)->calls_dlopen
                                ? binding_candidates(trial->closure, name)
                                : (LoadedList){0};
    EACH (other, candidates)
        if (binding_definition_in(trial->closure, *other, name) &&
            (*other == user || traits_names_library(trial->closure, user, *other)))
            return true;
    return false;
}

static void add_strings(const Trial *trial, const Loaded *user, Lookups *lookups) {
    Endings endings = process_names_held(trial->arena, trial->process, user);
    EACH (ending, endings) {
        Symbol name = ending->name;
        Binding was = process_look_up(trial->process, NULL, &name);
        if (may_be_local(trial, &name, was.provider) && !runtime_is_any(was.provider) &&
            (!is_at_hand(trial, user, was.provider) ||
             process_has_other_definition(trial->process, was.provider, &name)) &&
            traits_uses_string(trial->closure, user, *ending) &&
            !is_for_own_handle(trial, user, &name))
            PUSH(trial->arena, lookups, (Lookup){was.definition, was, true});
    }
}

static Lookups lookups_of(const Trial *trial, const Loaded *user) {
    Lookups lookups = {0};
    const SymbolTable *symbols = loaded_symbols(user);
    if (!symbols || runtime_is_glibc(user))
        return lookups;
    for (size_t i = 0; i < symbols->references.len; i++) {
        const Symbol *reference = symbols->references.at[i];
        Bound bound = process_bound(trial->process, user, i);
        const Loaded *provider = bound.binding.provider;
        if (provider && !(bound.sole && is_at_hand(trial, user, provider)) &&
            !trial_stub(trial, user, reference, provider) &&
            !binding_is_symbolic(trial->closure, user, reference) &&
            may_be_local(trial, reference, provider))
            PUSH(trial->arena, &lookups, (Lookup){reference, bound.binding, false});
    }
    if (symbols->calls_dlsym && !trial_is_early(trial, user))
        add_strings(trial, user, &lookups);
    return lookups;
}

static Binding find_in_tree(const Trial *trial, const LateLoad *load, const Loaded *user,
                            const Lookup *lookup) {
    EACH (loaded, load->tree) {
        const Symbol *definition =
            lookup->by_dlsym ? symbol_find_default(loaded_symbols(*loaded), lookup->name)
                             : binding_definition_in(trial->closure, *loaded, lookup->name);
        if (definition && (lookup->by_dlsym || binding_is_in_scope(user, lookup->name, *loaded)))
            return (Binding){*loaded, definition};
    }
    return (Binding){0};
}

/* Making the opener global shows what it needs too, but not the rest of its user's plugin. */
static bool is_under_opener(const Trial *trial, const LateLoad *load, const Loaded *library) {
    return library->position == load->user->position ||
           process_leads_to(trial->process, load->user, library);
}

/*
 * One that is loaded with the file does see it. But to glibc it then depends on the file, and so
 * does the deferred library, which is therefore finalised first and keeps dlclose from unloading
 * either.
 */
static Reason harm_in(const Trial *trial, const LateLoad *load, const Loaded *user,
                      const Lookup *lookup) {
    bool musl = trial->closure->search.platform->musl;
    Binding now = find_in_tree(trial, load, user, lookup);
    bool same = process_is_same_definition(lookup->was, now);
    const Loaded *provider = lookup->was.provider;
    if (!trial_is_early(trial, user))
        return same && !process_is_one_by_lookup(lookup->was, now, musl) ? REASON_NONE
               : is_under_opener(trial, load, provider)                  ? REASON_CALLS_BACK
                                                                         : REASON_OUT_OF_SIGHT;
    bool opens = provider == trial->file || provider == trial->closure->order.at[0];
    /* For a mere copy of an inline function, only code that runs on unloading would show it. */
    bool shows = traits_own_code(trial->closure, provider).destructors;
    for (size_t i = 0; opens && !shows && !runtime_is_any(user) && i < trial->early.len; i++)
        shows = timing_runs_at_exit(trial, trial->early.at[i]);
    bool held = same ? opens && shows : opens || timing_runs_at_exit(trial, provider);
    return held && !musl ? REASON_HELD_OPEN : REASON_NONE;
}

static int gravity(Reason reason) {
    return reason == REASON_OUT_OF_SIGHT ? 3
           : reason == REASON_CALLS_BACK ? 2
                                         : reason != REASON_NONE;
}

static Cause cause_in_load(const Trial *trial, const LateLoad *load, const Lookups **known) {
    Cause cause = {0};
    EACH (user, load->tree) {
        if (!known[(*user)->position]) {
            Lookups *lookups = NEW(trial->arena, Lookups);
            *lookups = lookups_of(trial, *user);
            known[(*user)->position] = lookups;
        }
        EACH (lookup, *known[(*user)->position]) {
            Reason reason = harm_in(trial, load, *user, lookup);
            if (gravity(reason) <= gravity(cause.reason))
                continue;
            cause = change_of(reason, *user, lookup->name->name, lookup->was.provider).cause;
            cause.other = lookup->by_dlsym ? "can use dlsym to take" : "takes";
        }
    }
    return cause;
}

bool local_plugin_can_open(const Trial *trial, const LateLoad *load) {
    const Lookups **known = NEW_ARRAY(trial->arena, const Lookups *, trial->closure->order.len);
    return trial->file->found.binary->kind != BINARY_LIBRARY ||
           gravity(cause_in_load(trial, load, known).reason) < gravity(REASON_CALLS_BACK);
}

Cause *local_plugin_causes(const Trial *trial) {
    Cause *causes = NEW_ARRAY(trial->arena, Cause, trial->file->needs.len);
    const Verdict *verdicts = trial_member(trial, trial->file)->verdicts;
    const Lookups **known = NEW_ARRAY(trial->arena, const Lookups *, trial->closure->order.len);
    EACH (load, trial->loads)
        if (trial_is_in_question(trial, *load) && trial->file->found.binary->kind == BINARY_LIBRARY)
            causes[(*load)->verdict - verdicts] = cause_in_load(trial, *load, known);
    return causes;
}

/* Without an entry, a library may come only with what some other file defers. */
Change pass_local_plugin(Trial *trial, const Doubts *doubts) {
    (void)doubts;
    if (!trial->loads.len || trial->closure->order.at[0]->found.binary->kind != BINARY_LIBRARY)
        return (Change){0};
    const Lookups **known = NEW_ARRAY(trial->arena, const Lookups *, trial->closure->order.len);
    EACH (load, trial->loads) {
        const Loaded *missed = NULL;
        EACH (loaded, (*load)->brought)
            missed = !missed && trial_member(trial, *loaded)->concerned ? *loaded : missed;
        Cause cause = missed && !trial_is_in_question(trial, *load)
                          ? cause_in_load(trial, *load, known)
                          : (Cause){0};
        if (cause.reason == REASON_OUT_OF_SIGHT)
            return (Change){cause, missed};
    }
    return (Change){0};
}
