/* Whether each reference gets its old definition once a library is deferred. */
#include "elf/named_libraries.h"
#include "needed/change.h"
#include "needed/deferral_trial.h"

static bool is_same_definition(Binding was, Binding now) {
    return was.provider == now.provider || (now.provider && change_are_twins(was, now));
}

/* A reference can only lose a definition whose library has left, or has fallen behind another. */
static LoadedList fallen_behind(const Trial *trial) {
    LoadedList suspects = {0};
    size_t furthest = 0;
    for (size_t i = 0; i < trial->order.len; i++) {
        Loaded *loaded = trial->order.at[i];
        if (i >= trial->at_start || loaded->position < furthest)
            PUSH(trial->arena, &suspects, loaded);
        furthest = loaded->position > furthest ? loaded->position : furthest;
    }
    EACH (loaded, trial->closure->order)
        if (!trial->moved[(*loaded)->position])
            PUSH(trial->arena, &suspects, *loaded);
    return suspects;
}

static bool is_defined_in(const Closure *closure, LoadedList libraries, const Symbol *reference) {
    EACH (library, libraries)
        if (binding_may_define(closure, *library, reference))
            return true;
    return false;
}

/* What another deferred entry gives the file is for that entry's own assessment. */
static bool is_for_another_entry(const Trial *trial, const Loaded *user, const Loaded *provider) {
    for (size_t i = 0; user == trial->file && i < user->needs.len; i++)
        if (user->needs.at[i] == provider && provider != trial->library &&
            trial_entry_goes(trial, user, i))
            return true;
    return false;
}

static bool is_early(const Trial *trial, const Loaded *loaded) {
    for (size_t i = 0; i < trial->at_start; i++)
        if (trial->order.at[i] == loaded)
            return true;
    return false;
}

/* MPICH defines cudaFree, and takes the real one from dlopen("libcudart.so"), which loads it. */
static bool opens_by_name(Arena *arena, const Loaded *user, const Loaded *library) {
    Strings names = named_libraries(arena, user->found.path);
    EACH (name, names) {
        const char *version = text_after(trial_name(library), *name);
        if (version && (!*version || *version == '.'))
            return true;
    }
    return false;
}

/* From an object that dlopen has loaded, RTLD_NEXT looks only in the tree that was opened. */
static Binding next_in_opened_tree(const Trial *trial, Binding call) {
    LoadedList tree = deferral_tree(trial->arena, trial->closure, trial->library);
    bool passed = false;
    EACH (loaded, tree) {
        const Symbol *definition = symbol_find_default(loaded_symbols(*loaded), call.definition);
        if (passed && definition)
            return (Binding){*loaded, definition};
        passed = passed || *loaded == call.provider;
    }
    return (Binding){0};
}

/* AddressSanitizer looks up the real crypt at start-up, and calls NULL if libcrypt comes later. */
static const Loaded *misforwarded(const Trial *trial, Binding call, Binding next) {
    if (is_early(trial, call.provider))
        return next.provider && trial->moved[next.provider->position] &&
                       !is_early(trial, next.provider) &&
                       !opens_by_name(trial->arena, call.provider, next.provider)
                   ? next.provider
                   : NULL;
    Binding late = trial->moved[call.provider->position] && trial->result.functions.len
                       ? next_in_opened_tree(trial, call)
                       : next;
    if (next.provider ? is_same_definition(next, late) : !late.provider)
        return NULL;
    return next.provider ? next.provider : late.provider;
}

static void check_forwarding(Trial *trial, Binding was) {
    while (was.provider && !trial->result.obstacle && change_can_pass_on(was)) {
        Binding next = change_next_definition(trial->closure, was.provider, was.definition);
        const Loaded *missed = misforwarded(trial, was, next);
        if (missed && (trial_concerns(trial, was.provider) || trial_concerns(trial, missed)))
            trial_refuse(trial, was.provider, was.definition->name,
                         text_format(trial->arena, "%s can pass calls of %s on to %s",
                                     trial_name(was.provider), was.definition->name,
                                     trial_name(missed)));
        was = next;
    }
}

/* A program calls its own definitions with no relocation, and clang links interceptors into it. */
static void check_program_forwarding(Trial *trial) {
    const Loaded *program = trial->closure->order.at[0];
    if (program->found.binary->kind != BINARY_PROGRAM || !change_can_forward(program))
        return;
    EACH (symbol, loaded_symbols(program)->all)
        if (symbol->flags & SYMBOL_DEFINED &&
            is_defined_in(trial->closure, trial->result.leaving, symbol))
            check_forwarding(trial, (Binding){program, symbol});
}

/* Whichever of two deferred libraries is called first comes first in the lookup order. */
static Binding rival_binding(const Trial *trial, const Symbol *reference, Binding now) {
    for (size_t i = 0; i < trial->rivals.len && now.provider && !is_early(trial, now.provider);
         i++) {
        const Loaded *rival = trial->rivals.at[i];
        Binding other = {rival, binding_definition_in(trial->closure, rival, reference)};
        if (other.definition && !is_same_definition(now, other))
            return other;
    }
    return now;
}

static void compare_bindings(Trial *trial, size_t index, LoadedList suspects) {
    const Loaded *user = trial->order.at[index];
    Closure process = *trial->closure;
    process.order = trial->order;
    EACH (entry, loaded_symbols(user)->references) {
        const Symbol *reference = *entry;
        if (!is_defined_in(trial->closure, suspects, reference))
            continue;
        Binding was = binding_resolve(trial->closure, user, reference);
        if (!was.provider || is_for_another_entry(trial, user, was.provider))
            continue;
        bool late = index >= trial->at_start || trial_has_stub(trial, user, reference, was);
        process.order.len = late ? trial->order.len : trial->at_start;
        Binding now = binding_resolve(&process, user, reference);
        if (index >= trial->at_start && is_same_definition(was, now) &&
            (symbol_is_import(reference) || !user->found.binary->symbolic))
            now = rival_binding(trial, reference, now);
        check_forwarding(trial, was);
        bool concerned =
            late || trial_concerns(trial, was.provider) || trial_concerns(trial, now.provider);
        if (!concerned || is_same_definition(was, now))
            continue;
        const char *outcome = now.provider ? text_format(trial->arena, ", and would get it from %s",
                                                         trial_name(now.provider))
                                           : " without needing it";
        trial_refuse(trial, user, reference->name,
                     text_format(trial->arena, "%s takes %s from %s%s", trial_name(user),
                                 reference->name, trial_name(was.provider), outcome));
        return;
    }
}

static void compare_users(Trial *trial) {
    const Closure *closure = trial->closure;
    const Loaded *unread = NULL;
    EACH (loaded, trial->result.leaving)
        unread = loaded_symbols(*loaded) ? unread : *loaded;
    LoadedList suspects = fallen_behind(trial);
    size_t ever_loaded = trial->result.functions.len ? trial->order.len : trial->at_start;
    for (size_t i = 0; i < ever_loaded && !trial->result.obstacle; i++) {
        const Loaded *user = trial->order.at[i];
        bool early = i < trial->at_start;
        /* What an unread library refers to is unknown. Only an edit has to rule that out. */
        if (!loaded_symbols(user)) {
            if (early && closure->search.loader->linker)
                trial_refuse_unread(trial, user);
        } else if (early && unread && binding_undefined(trial->arena, closure, user).len) {
            trial_refuse_unread(trial, unread);
        } else {
            compare_bindings(trial, i, suspects);
        }
    }
}

void trial_compare_bindings(Trial *trial) {
    check_program_forwarding(trial);
    compare_users(trial);
}
