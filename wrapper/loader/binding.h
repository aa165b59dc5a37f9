/* Which definition each reference gets. The closure's store must have been made with symbols. */
#ifndef ASNEEDED_LOADER_BINDING_H
#define ASNEEDED_LOADER_BINDING_H

#include "loader/closure.h"

typedef struct {
    const Loaded *provider; /* NULL if there is no definition */
    const Symbol *definition;
} Binding;

typedef VEC(const Symbol *) References;

/* NULL for a library that was not found. */
const SymbolTable *loaded_symbols(const Loaded *loaded);

/* Whether it imports dlopen or dlmopen. */
bool loaded_calls_dlopen(const Loaded *loaded);

/* What `loaded` offers for the reference, whoever comes before it. */
const Symbol *binding_definition_in(const Closure *closure, const Loaded *loaded,
                                    const Symbol *reference);

/*
 * In lookup order, objects among which are all that define the name. One may be there twice. Once
 * many names have been asked for, the closure is indexed, and there are few others.
 */
LoadedList binding_candidates(const Closure *closure, const Symbol *name);

/* Whether the loader tries `provider` at all for this reference of `user`. */
bool binding_is_in_scope(const Loaded *user, const Symbol *reference, const Loaded *provider);

/* An object that defines the name, but shows it only to its own module; or NULL. */
const Loaded *binding_hidden_provider(const Closure *closure, const Symbol *reference);

/* Whether it gets the user's own definition, with no lookup. */
bool binding_is_symbolic(const Closure *closure, const Loaded *user, const Symbol *reference);

Binding binding_resolve(const Closure *closure, const Loaded *user, const Symbol *reference);

/* The sorted names of the references of `user` that bind to `provider`. */
Strings binding_uses(Arena *arena, const Closure *closure, const Loaded *user,
                     const Loaded *provider);

/* The sorted labels of the symbols whose versions name `library`, which may be absent. */
Strings binding_expected(Arena *arena, const Closure *closure, const Loaded *user,
                         const Loaded *library);

/* The references of `user` that the loader fails on. */
References binding_unresolved(Arena *arena, const Closure *closure, const Loaded *user);

/* Sorted. */
Strings binding_labels(Arena *arena, References references);

/* The labels of the unresolved references. */
Strings binding_undefined(Arena *arena, const Closure *closure, const Loaded *user);

#endif
