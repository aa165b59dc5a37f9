#include "loader/closure.h"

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
    return loaded->found.binary ? binary_symbols(loaded->found.binary) : NULL;
}

bool loaded_calls_dlopen(const Loaded *loaded) {
    return loaded_symbols(loaded) && loaded_symbols(loaded)->calls_dlopen;
}

const Symbol *binding_definition_in(const Closure *closure, const Loaded *loaded,
                                    const Symbol *reference) {
    const Binary *binary = loaded->found.binary;
    if (binary && binary->lazy && !binary_may_define(binary, reference->hash))
        return NULL;
    return closure->search.platform->musl ? symbol_find_default(loaded_symbols(loaded), reference)
                                          : symbol_find(loaded_symbols(loaded), reference);
}

static size_t bucket_of(const DefinitionIndex *index, const Symbol *symbol) {
    return (uint32_t)(symbol->hash * 0x9e3779b1U) >> index->shift;
}

/* A counting sort. It fills each bucket from its end, and so goes through the objects backwards. */
static void make_index(const Closure *closure, DefinitionIndex *index) {
    index->symbols = 0;
    EACH (loaded, closure->order)
        index->symbols += loaded_symbols(*loaded) ? loaded_symbols(*loaded)->all.len : 0;
    for (index->shift = 31; index->shift > 8 && (size_t)1 << (32 - index->shift) < index->symbols;)
        index->shift--;
    size_t buckets = (size_t)1 << (32 - index->shift);
    index->starts = NEW_ARRAY(closure->search.arena, uint32_t, buckets + 1);
    index->objects = arena_bytes(closure->search.arena, index->symbols * sizeof(Loaded *));
    EACH (loaded, closure->order)
        if (loaded_symbols(*loaded))
            EACH (symbol, loaded_symbols(*loaded)->all)
                index->starts[bucket_of(index, symbol)] += (symbol->flags & SYMBOL_DEFINED) != 0;
    for (size_t i = 1; i <= buckets; i++)
        index->starts[i] += index->starts[i - 1];
    for (size_t i = closure->order.len; i-- > 0;) {
        Loaded *loaded = closure->order.at[i];
        if (loaded_symbols(loaded))
            EACH (symbol, loaded_symbols(loaded)->all)
                if (symbol->flags & SYMBOL_DEFINED)
                    index->objects[--index->starts[bucket_of(index, symbol)]] = loaded;
    }
}

/* The index is made when doing without it has cost as much as making it will. */
LoadedList binding_candidates(const Closure *closure, const Symbol *name) {
    DefinitionIndex *index = closure->index;
    if (!index->probes)
        EACH (loaded, closure->order)
            index->symbols +=
                (*loaded)->found.binary ? binary_symbol_count((*loaded)->found.binary) : 0;
    if (!index->starts && (index->probes += closure->order.len) <= index->symbols)
        return closure->order;
    if (!index->starts)
        make_index(closure, index);
    const uint32_t *start = &index->starts[bucket_of(index, name)];
    return (LoadedList){index->objects + start[0], start[1] - start[0], 0};
}

bool binding_is_in_scope(const Loaded *user, const Symbol *reference, const Loaded *provider) {
    /* A copy relocation fills the user's own definition from the next one. */
    return !(provider == user && reference->flags & SYMBOL_COPIED) &&
           (!provider->auditing || user->auditing) &&
           (provider->scope != SCOPE_MODULE || user->scope != SCOPE_GLOBAL);
}

const Loaded *binding_hidden_provider(const Closure *closure, const Symbol *reference) {
    EACH (loaded, closure->order)
        if ((*loaded)->scope == SCOPE_MODULE && binding_definition_in(closure, *loaded, reference))
            return *loaded;
    return NULL;
}

bool binding_is_symbolic(const Closure *closure, const Loaded *user, const Symbol *reference) {
    return !symbol_is_import(reference) && user->found.binary->symbolic &&
           !closure->search.platform->musl;
}

Binding binding_resolve(const Closure *closure, const Loaded *user, const Symbol *reference) {
    if (binding_is_symbolic(closure, user, reference))
        return (Binding){user, reference};
    LoadedList candidates = binding_candidates(closure, reference);
    EACH (loaded, candidates) {
        const Symbol *definition = binding_definition_in(closure, *loaded, reference);
        if (definition && binding_is_in_scope(user, reference, *loaded))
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
