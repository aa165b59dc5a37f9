/* Every reference gets the definition that it gets today, from a library in the same place. */
#include "loader/runtime.h"
#include "needed/passes.h"

Change pass_places(Trial *trial, const Doubts *doubts) {
    (void)doubts;
    return trial->misplaced;
}

static bool is_vouched_for(const Trial *trial, const Loaded *library) {
    const RuleSet *set = trial->set;
    return rules_naming(set, RULE_BIT(RULE_SYSTEM),
                        entry_names(trial->arena, trial->closure, set, library->name));
}

/* A library that is not found may refer to anything, and define anything. */
Change pass_unreadable(Trial *trial, const Doubts *doubts) {
    const Loaded *unread = NULL;
    EACH (library, trial->concerned)
        if (!loaded_symbols(*library) && !trial_is_early(trial, *library))
            unread = *library;

    for (size_t i = 0; i < trial->early.len && doubts->any_moved; i++) {
        const Loaded *user = trial->early.at[i];
        if (!loaded_symbols(user) && user != trial->closure->interpreter &&
            !is_vouched_for(trial, user))
            return change_of(REASON_USER_NOT_FOUND, user, NULL, user);
        if (unread && binding_unresolved(trial->arena, trial->closure, user).len)
            return change_of(REASON_NOT_FOUND, user, NULL, unread);
    }
    return (Change){0};
}

/* Whichever of two deferred libraries is loaded first comes first in the lookup order. */
static Binding from_another_load(const Trial *trial, const Doubt *doubt, Binding now) {
    LoadedList candidates = binding_candidates(trial->closure, doubt->reference);
    EACH (loaded, candidates) {
        Binding other = {*loaded, binding_definition_in(trial->closure, *loaded, doubt->reference)};
        if (other.definition && !process_is_same_definition(now, other) &&
            trial_member(trial, *loaded)->loads > late_load_brings(doubt->load, *loaded))
            return other;
    }
    return now;
}

static bool is_vendors(const Trial *trial, const Loaded *library) {
    return library && library != trial->file &&
           rules_naming(trial->set, RULE_BIT(RULE_VENDOR),
                        matcher_names(trial->set->matcher, library->name));
}

/*
 * A vendor's deferred library may bind as it does in a program that links only that library.
 * libpulse and libpulsecommon define the same functions, and libcupti refers weakly to libstdc++.
 */
static bool is_vendors_affair(const Trial *trial, const Doubt *doubt, Binding now) {
    if (!doubt->load || !doubt->was.provider || !is_vendors(trial, doubt->user))
        return false;
    return now.provider
               ? is_vendors(trial, doubt->was.provider) && is_vendors(trial, now.provider)
               : doubt->reference->flags & SYMBOL_WEAK && runtime_is_any(doubt->was.provider);
}

Change bindings_compare(const Trial *trial, DoubtList doubts) {
    EACH (doubt, doubts) {
        if (doubt->sole && trial_can_see(trial, doubt->load, doubt->was.provider))
            continue;
        Binding now = trial_resolve(trial, doubt->load, doubt->user, doubt->reference);
        if (process_is_same_definition(doubt->was, now) && !trial_is_early(trial, now.provider) &&
            !trial_is_early(trial, doubt->user) &&
            !binding_is_symbolic(trial->closure, doubt->user, doubt->reference))
            now = from_another_load(trial, doubt, now);
        if (process_is_same_definition(doubt->was, now) || is_vendors_affair(trial, doubt, now))
            continue;
        Change change = change_of(now.provider ? REASON_REBOUND : REASON_UNDERLINKED, doubt->user,
                                  doubt->reference->name, doubt->was.provider);
        change.cause.other = loaded_name(now.provider);
        return change;
    }
    return (Change){0};
}

Change pass_bindings(Trial *trial, const Doubts *doubts) {
    return bindings_compare(trial, doubts->all);
}

static bool is_named_by_defer(const Trial *trial, const Loaded *library) {
    for (size_t i = 0; i < trial->file->needs.len; i++)
        if (trial->file->needs.at[i] == library &&
            trial_member(trial, trial->file)->verdicts[i].deferring)
            return true;
    return false;
}

/* gold and mold keep the imports of discarded code, which a library's users must be able to
 * resolve. */
Change pass_discarded_code(Trial *trial, const Doubts *doubts) {
    const Loaded *subject = trial->closure->subject;
    if (subject->found.binary->kind != BINARY_LIBRARY || !doubts->names.words)
        return (Change){0};
    EACH (symbol, loaded_symbols(subject)->all) {
        if (symbol->flags & (SYMBOL_DEFINED | SYMBOL_LOOKED_UP | SYMBOL_HIDDEN) ||
            !doubts_may_have(doubts, symbol->hash))
            continue;
        const Loaded *provider = binding_resolve(trial->closure, subject, symbol).provider;
        if (provider && trial_member(trial, provider)->guarded && trial_has_left(trial, provider) &&
            !is_named_by_defer(trial, provider) &&
            !trial_resolve(trial, NULL, subject, symbol).provider)
            return change_of(REASON_DISCARDED_CODE, subject, symbol->name, provider);
    }
    return (Change){0};
}
