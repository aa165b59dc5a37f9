#include "loader/binding.h"

/*
 * The imports of a library that its own dependencies do not define. There are seldom any, and they
 * are the same in every closure that gives it the same dependencies.
 */
typedef struct {
    const SymbolTable *symbols;
    VEC(const SymbolTable *) needs;
    VEC(const Symbol *) imports;
} Leftovers;

const SymbolTable *loaded_symbols(const Loaded *loaded) {
    return loaded->found.binary ? loaded->found.binary->symbols : NULL;
}

bool loaded_calls_dlopen(const Loaded *loaded) {
    static const char *const names[] = {"dlopen", "dlmopen", NULL};
    const SymbolTable *symbols = loaded_symbols(loaded);
    for (size_t i = 0; symbols && i < symbols->references.len; i++)
        if (symbol_is_import(symbols->references.at[i]) &&
            text_among(symbols->references.at[i]->name, names))
            return true;
    return false;
}

const Symbol *binding_definition_in(const Closure *closure, const Loaded *loaded,
                                    const Symbol *reference) {
    return closure->search.platform->musl ? symbol_find_default(loaded_symbols(loaded), reference)
                                          : symbol_find(loaded_symbols(loaded), reference);
}

bool binding_may_define(const Closure *closure, const Loaded *loaded, const Symbol *reference) {
    return binding_definition_in(closure, loaded, reference) ||
           (reference->version && symbol_find_default(loaded_symbols(loaded), reference));
}

Binding binding_resolve(const Closure *closure, const Loaded *user, const Symbol *reference) {
    if (!symbol_is_import(reference) && user->found.binary->symbolic &&
        !closure->search.platform->musl)
        return (Binding){user, reference};
    EACH (loaded, closure->order) {
        /* A copy relocation fills the user's own definition from the next one. */
        if (*loaded == user && reference->flags & SYMBOL_COPIED)
            continue;
        if ((*loaded)->auditing && !user->auditing)
            continue;
        const Symbol *definition = binding_definition_in(closure, *loaded, reference);
        if (definition)
            return (Binding){*loaded, definition};
    }
    return (Binding){0};
}

Strings binding_uses(Arena *arena, const Closure *closure, const Loaded *user,
                     const Loaded *provider) {
    Strings names = {0};
    const SymbolTable *symbols = loaded_symbols(user);
    if (!symbols || user == provider)
        return names;
    EACH (reference, symbols->references)
        if (binding_definition_in(closure, provider, *reference) &&
            binding_resolve(closure, user, *reference).provider == provider)
            PUSH(arena, &names, (*reference)->name);
    strings_sort(names);
    return names;
}

static bool has_same_needs(const Leftovers *known, const Loaded *user) {
    if (known->symbols != loaded_symbols(user) || known->needs.len != user->needs.len)
        return false;
    for (size_t i = 0; i < user->needs.len; i++)
        if (known->needs.at[i] != (user->needs.at[i] ? loaded_symbols(user->needs.at[i]) : NULL))
            return false;
    return true;
}

static const Leftovers *leftovers_of(Arena *scratch, const Closure *closure, const Loaded *user) {
    Loader *loader = closure->search.loader;
    Leftovers *known = map_get(&loader->leftovers, user->found.path);
    if (known && has_same_needs(known, user))
        return known;
    bool lasting = !known && user != closure->subject;
    Arena *arena = lasting ? loader->store.arena : scratch;
    known = NEW(arena, Leftovers);
    known->symbols = loaded_symbols(user);
    EACH (need, user->needs)
        PUSH(arena, &known->needs, *need ? loaded_symbols(*need) : NULL);
    EACH (reference, known->symbols->references) {
        bool settled = !symbol_is_import(*reference) || (*reference)->flags & SYMBOL_WEAK;
        for (size_t i = user->needs.len; i-- > 0 && !settled;)
            settled =
                user->needs.at[i] && binding_definition_in(closure, user->needs.at[i], *reference);
        if (!settled)
            PUSH(arena, &known->imports, *reference);
    }
    if (lasting)
        map_put(arena, &loader->leftovers, text_copy(arena, user->found.path), known);
    return known;
}

References binding_unresolved(Arena *arena, const Closure *closure, const Loaded *user) {
    References unresolved = {0};
    if (!loaded_symbols(user))
        return unresolved;
    const Leftovers *leftovers = leftovers_of(arena, closure, user);
    EACH (reference, leftovers->imports)
        if (!binding_resolve(closure, user, *reference).provider)
            PUSH(arena, &unresolved, *reference);
    return unresolved;
}

Strings binding_labels(Arena *arena, References references) {
    Strings labels = {0};
    EACH (reference, references)
        PUSH(arena, &labels, symbol_label(arena, *reference));
    strings_sort(labels);
    return labels;
}

Strings binding_undefined(Arena *arena, const Closure *closure, const Loaded *user) {
    return binding_labels(arena, binding_unresolved(arena, closure, user));
}

Strings binding_expected(Arena *arena, const Closure *closure, const Loaded *user,
                         const Loaded *library) {
    Strings labels = {0};
    const SymbolTable *symbols = loaded_symbols(user);
    for (size_t i = 0; symbols && i < symbols->all.len; i++) {
        const VersionNeed *need = symbol_version_need(symbols, &symbols->all.at[i]);
        if (need && map_get(&closure->by_name, need->library) == library)
            PUSH(arena, &labels, symbol_label(arena, &symbols->all.at[i]));
    }
    strings_sort(labels);
    return labels;
}
