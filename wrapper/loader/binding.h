/* Which definition each reference gets. The closure's store must have been made with symbols. */
#ifndef ASNEEDED_LOADER_BINDING_H
#define ASNEEDED_LOADER_BINDING_H

#include "loader/closure.h"

typedef struct {
    const Loaded *provider; /* NULL if there is no definition */
    const Symbol *definition;
} Binding;

/* NULL for a library that was not found. */
const SymbolTable *loaded_symbols(const Loaded *loaded);

/* What `loaded` offers for the reference, whoever comes before it. */
const Symbol *binding_definition_in(const Closure *closure, const Loaded *loaded,
                                    const Symbol *reference);

Binding binding_resolve(const Closure *closure, const Loaded *user, const Symbol *reference);

/* The sorted names of the references of `user` that bind to `provider`. */
Strings binding_uses(Arena *arena, const Closure *closure, const Loaded *user,
                     const Loaded *provider);

/* The sorted labels of the references of `user` that the loader fails on. */
Strings binding_undefined(Arena *arena, const Closure *closure, const Loaded *user);

#endif
