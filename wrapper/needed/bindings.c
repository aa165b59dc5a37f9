/*
 * Checks that every reference binds to the same definition as before, in a library that is found at
 * the same path.
 */
#include "loader/loader.h"
#include "needed/passes.h"

Change pass_places(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    return sim->misplaced;
}

static bool is_declared_system(const SimulatedProcess *sim, const Loaded *library) {
    const RuleSet *set = sim->set;
    return rules_naming(set, RULE_BIT(RULE_SYSTEM),
                        entry_names(sim->arena, sim->closure, set, library->name));
}

/* A library that is not found may refer to anything, and define anything. */
Change pass_unreadable(SimulatedProcess *sim, const Suspects *suspects) {
    const Loaded *unread = NULL;
    EACH (library, sim->concerned)
        if (!loaded_symbols(*library) && !simulation_is_early(sim, *library))
            unread = *library;

    for (size_t i = 0; i < sim->early.len && suspects->any_moved; i++) {
        const Loaded *user = sim->early.at[i];
        if (!loaded_symbols(user) && user != sim->closure->interpreter &&
            !is_declared_system(sim, user))
            return change_of(REASON_USER_NOT_FOUND, user, NULL, user);
        if (unread && binding_unresolved(sim->arena, sim->closure, user).len)
            return change_of(REASON_NOT_FOUND, user, NULL, unread);
    }
    return (Change){0};
}

/* Whichever of two deferred libraries is loaded first comes first in the lookup order. */
static Binding from_another_load(const SimulatedProcess *sim, const Suspect *suspect, Binding now) {
    LoadedList candidates = binding_candidates(sim->closure, suspect->reference);
    EACH (loaded, candidates) {
        Binding other = {*loaded, binding_definition_in(sim->closure, *loaded, suspect->reference)};
        if (other.definition && !process_is_same_definition(now, other) &&
            simulation_member(sim, *loaded)->loads > late_load_brings(suspect->load, *loaded))
            return other;
    }
    return now;
}

static bool is_vendors(const SimulatedProcess *sim, const Loaded *library) {
    return library && library != sim->file &&
           rules_naming(sim->set, RULE_BIT(RULE_VENDOR),
                        matcher_names(sim->set->matcher, library->name));
}

/*
 * A vendor's deferred library may bind as it does in a program that links only that library.
 * libpulse and libpulsecommon define the same functions, and libcupti refers weakly to libstdc++.
 */
static bool is_between_vendor_files(const SimulatedProcess *sim, const Suspect *suspect,
                                    Binding now) {
    if (!suspect->load || !suspect->was.provider || !is_vendors(sim, suspect->user))
        return false;
    return now.provider
               ? is_vendors(sim, suspect->was.provider) && is_vendors(sim, now.provider)
               : suspect->reference->flags & SYMBOL_WEAK && runtime_is_any(suspect->was.provider);
}

Change bindings_compare(const SimulatedProcess *sim, SuspectList suspects) {
    EACH (suspect, suspects) {
        if (suspect->sole && simulation_can_see(sim, suspect->load, suspect->was.provider))
            continue;
        Binding now = simulation_resolve(sim, suspect->load, suspect->user, suspect->reference);
        if (process_is_same_definition(suspect->was, now) &&
            !simulation_is_early(sim, now.provider) && !simulation_is_early(sim, suspect->user) &&
            !binding_is_symbolic(sim->closure, suspect->user, suspect->reference))
            now = from_another_load(sim, suspect, now);
        if (process_is_same_definition(suspect->was, now) ||
            is_between_vendor_files(sim, suspect, now))
            continue;
        Change change = change_of(now.provider ? REASON_REBOUND : REASON_UNDERLINKED, suspect->user,
                                  suspect->reference->name, suspect->was.provider);
        change.cause.other = loaded_name(now.provider);
        return change;
    }
    return (Change){0};
}

Change pass_bindings(SimulatedProcess *sim, const Suspects *suspects) {
    return bindings_compare(sim, suspects->all);
}

static bool is_named_by_defer(const SimulatedProcess *sim, const Loaded *library) {
    for (size_t i = 0; i < sim->file->needs.len; i++)
        if (sim->file->needs.at[i] == library &&
            simulation_member(sim, sim->file)->verdicts[i].deferring)
            return true;
    return false;
}

/*
 * gold and mold keep the imports of discarded code in .dynsym, and whatever links against the
 * library must be able to resolve them.
 */
Change pass_discarded_code(SimulatedProcess *sim, const Suspects *suspects) {
    const Loaded *subject = sim->closure->subject;
    if (subject->found.binary->kind != BINARY_LIBRARY || !suspects->names.words)
        return (Change){0};
    EACH (symbol, loaded_symbols(subject)->all) {
        if (symbol->flags & (SYMBOL_DEFINED | SYMBOL_LOOKED_UP | SYMBOL_HIDDEN) ||
            !suspects_may_have(suspects, symbol->hash))
            continue;
        const Loaded *provider = binding_resolve(sim->closure, subject, symbol).provider;
        if (provider && simulation_member(sim, provider)->guarded &&
            simulation_is_unloaded(sim, provider) && !is_named_by_defer(sim, provider) &&
            !simulation_resolve(sim, NULL, subject, symbol).provider)
            return change_of(REASON_DISCARDED_CODE, subject, symbol->name, provider);
    }
    return (Change){0};
}
