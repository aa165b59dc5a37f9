/*
 * A shared library may be opened with RTLD_LOCAL, or belong to a plugin that is. Its DT_NEEDED
 * libraries then see it and each other. But a library that it opens with dlopen sees only its own
 * dependencies and the global scope. So a deferred library and its dependencies must not take a
 * symbol from anywhere else, by a reference or by dlsym.
 */
#include "loader/loader.h"
#include "needed/passes.h"
#include "needed/traits.h"

#include <assert.h>

/* A name that an object looks up, and that the order of lookup may matter for. */
typedef struct {
    const Symbol *name;
    Binding was;
    bool by_dlsym;
} Lookup;

typedef struct Lookups {
    Lookup *at;
    size_t len, cap;
} Lookups;

/*
 * libc is global in every process, so it supplies malloc even to a local plugin that defines
 * malloc. A sanitizer has to be global, and so is everything that a program loads at start-up.
 */
static bool may_be_local(const SimulatedProcess *sim, const Symbol *name, const Loaded *provider) {
    static const char *const sanitizers[] = {"lib[alt]san.so*", "libclang_rt.*", NULL};
    if (!provider ||
        (sim->closure->order.at[0]->found.binary->kind == BINARY_PROGRAM && provider != sim->file))
        return false;
    EACH (runtime, sim->process->runtimes)
        if (runtime_is_libc(*runtime) && binding_definition_in(sim->closure, *runtime, name))
            return false;
    return !text_matches_any(loaded_name(provider), sanitizers);
}

/* If a direct dependency has the only definition, the user finds it in any scope. */
static bool is_direct_dependency(const SimulatedProcess *sim, const Loaded *user,
                                 const Loaded *provider) {
    for (size_t i = 0; provider != user && i < user->needs.len; i++)
        if (simulation_need(sim, user, i) == provider)
            return true;
    return provider == user;
}

/*
 * libcudart passes "cuInit" to dlsym with its own handle of libcuda, so other definitions do not
 * matter.
 */
static bool is_for_own_handle(const SimulatedProcess *sim, const Loaded *user, const Symbol *name) {
    LoadedList candidates = loaded_symbols(user)->calls_dlopen
                                ? binding_candidates(sim->closure, name)
                                : (LoadedList){0};
    EACH (other, candidates)
        if (binding_definition_in(sim->closure, *other, name) &&
            (*other == user || traits_names_library(sim->closure, user, *other)))
            return true;
    return false;
}

static void add_strings(const SimulatedProcess *sim, const Loaded *user, Lookups *lookups) {
    Suffixes suffixes = process_names_held(sim->arena, sim->process, user);
    EACH (suffix, suffixes) {
        Symbol name = suffix->name;
        Binding was = process_look_up(sim->process, NULL, &name);
        if (may_be_local(sim, &name, was.provider) && !runtime_is_any(was.provider) &&
            (!is_direct_dependency(sim, user, was.provider) ||
             process_has_other_definition(sim->process, was.provider, &name)) &&
            traits_uses_string(sim->closure, user, *suffix) && !is_for_own_handle(sim, user, &name))
            PUSH(sim->arena, lookups, (Lookup){was.definition, was, true});
    }
}

static Lookups lookups_of(const SimulatedProcess *sim, const Loaded *user) {
    Lookups lookups = {0};
    const SymbolTable *symbols = loaded_symbols(user);
    if (!symbols || runtime_is_glibc(user))
        return lookups;
    for (size_t i = 0; i < symbols->references.len; i++) {
        const Symbol *reference = symbols->references.at[i];
        CachedBinding bound = process_binding(sim->process, user, i);
        const Loaded *provider = bound.binding.provider;
        if (provider && !(bound.sole && is_direct_dependency(sim, user, provider)) &&
            !simulation_stub(sim, user, reference, provider) &&
            !binding_is_symbolic(sim->closure, user, reference) &&
            may_be_local(sim, reference, provider))
            PUSH(sim->arena, &lookups, (Lookup){reference, bound.binding, false});
    }
    return lookups;
}

static Binding find_in_tree(const SimulatedProcess *sim, const LateLoad *load, const Loaded *user,
                            const Lookup *lookup) {
    EACH (loaded, load->tree) {
        const Symbol *definition = lookup->by_dlsym
                                       ? symbol_find_default(loaded_symbols(*loaded), lookup->name)
                                       : binding_definition_in(sim->closure, *loaded, lookup->name);
        if (definition && (lookup->by_dlsym || binding_is_in_scope(user, lookup->name, *loaded)))
            return (Binding){*loaded, definition};
    }
    return (Binding){0};
}

/*
 * Making the opener global exposes its dependencies too, but not the rest of the plugin that it
 * belongs to.
 */
static bool is_under_opener(const SimulatedProcess *sim, const LateLoad *load,
                            const Loaded *library) {
    return library->position == load->user->position ||
           process_leads_to(sim->process, load->user, library);
}

/* REASON_OUT_OF_SCOPE is the worse of the two, since no rule accepts it. */
static void compare_lookups(const SimulatedProcess *sim, const LateLoad *load, const Loaded *user,
                            Lookups lookups, Cause *worst) {
    bool musl = sim->closure->search.platform->musl;
    EACH (lookup, lookups) {
        Binding now = find_in_tree(sim, load, user, lookup);
        if (process_is_same_definition(lookup->was, now) &&
            !process_is_one_by_lookup(lookup->was, now, musl))
            continue;
        const Loaded *provider = lookup->was.provider;
        Reason reason =
            is_under_opener(sim, load, provider) ? REASON_CALLS_BACK : REASON_OUT_OF_SCOPE;
        if (!worst->reason || (reason == REASON_OUT_OF_SCOPE && worst->reason != reason))
            *worst = change_of(reason, user, lookup->name->name, provider).cause;
    }
}

static Cause cause_in_load(SimulatedProcess *sim, const LateLoad *load, bool with_strings) {
    if (!sim->lookups)
        sim->lookups = NEW_ARRAY(sim->arena, const Lookups *, sim->closure->order.len);
    Cause worst = {0};
    EACH (user, load->brought) {
        if (!sim->lookups[(*user)->position]) {
            Lookups *lookups = NEW(sim->arena, Lookups);
            *lookups = lookups_of(sim, *user);
            sim->lookups[(*user)->position] = lookups;
        }
        compare_lookups(sim, load, *user, *sim->lookups[(*user)->position], &worst);
        Lookups named = {0};
        if (with_strings && process_can_forward(*user))
            add_strings(sim, *user, &named);
        compare_lookups(sim, load, *user, named, &worst);
    }
    return worst;
}

bool local_plugin_can_open(SimulatedProcess *sim, const LateLoad *load) {
    return sim->file->found.binary->kind != BINARY_LIBRARY ||
           !cause_in_load(sim, load, true).reason;
}

/* All that a program loads at start-up is global. */
bool local_plugin_is_possible(const SimulatedProcess *sim) {
    return sim->file->found.binary->kind == BINARY_LIBRARY &&
           !(sim->is_other_process &&
             sim->closure->order.at[0]->found.binary->kind == BINARY_PROGRAM);
}

Cause local_plugin_cause(SimulatedProcess *sim, const LateLoad *load) {
    return local_plugin_is_possible(sim) ? cause_in_load(sim, load, false) : (Cause){0};
}

/*
 * Once the entry is dropped, a library may be loaded only as a dependency of a library that another
 * file defers.
 */
Change pass_local_plugin(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    if (!sim->loads.len || sim->closure->order.at[0]->found.binary->kind != BINARY_LIBRARY)
        return (Change){0};
    EACH (load, sim->loads) {
        const Loaded *missed = NULL;
        bool dropped = false;
        EACH (loaded, (*load)->brought) {
            assert(*loaded);
            missed = !missed && simulation_member(sim, *loaded)->concerned ? *loaded : missed;
            dropped = dropped || simulation_member(sim, *loaded)->guarded;
        }
        Cause cause = missed && !simulation_is_in_question(sim, *load)
                          ? cause_in_load(sim, *load, dropped)
                          : (Cause){0};
        /* The other file makes itself global only if that was known when it was decided. */
        if (cause.reason == REASON_CALLS_BACK && !(*load)->verdict->calls_back)
            cause.reason = REASON_OUT_OF_SCOPE;
        if (cause.reason == REASON_OUT_OF_SCOPE)
            return (Change){cause, missed};
    }
    return (Change){0};
}
