/* The libraries that are loaded for one file, and how their symbols bind. */
#ifndef ASNEEDED_LOADER_CLOSURE_H
#define ASNEEDED_LOADER_CLOSURE_H

#include "loader/search.h"

/* closure.c: Everything that is loaded for one file, in the loader's order. */

enum { CLOSURE_LARGEST = 10000 };

/* For binding.c: which objects define a name, by its hash. */
typedef struct {
    size_t symbols, probes; /* what it takes to make the index, and what doing without has taken */
    uint32_t *starts;       /* of each bucket in `objects`; NULL until the index is made */
    Loaded **objects;
    unsigned shift;
} DefinitionIndex;

/* What a package says about the systems that it is for. It is all zeros for a plain file. */
typedef struct {
    Strings versions;     /* one of each family that a limit governs, whatever this machine has */
    const char *musl;     /* the oldest release, or NULL */
    bool any_python;      /* the files are a wheel's, so their Python is not here */
    bool names_processor; /* so this machine's x86-64 level does not count */
} TargetSystem;

typedef struct {
    Search search;
    LoadedList order;    /* of symbol lookup; libraries that were not found hold their places */
    Loaded *subject;     /* the file that was asked about: the first, unless it has a host */
    Loaded *interpreter; /* NULL unless the first file names one */
    size_t late;         /* how many at the end of the order closure_with_deferred has added */
    Map by_name;
    DefinitionIndex *index;
    TargetSystem target_system;
    bool too_large; /* loading stopped at CLOSURE_LARGEST */
} Closure;

/* `binary` must be dynamic. It need not be what is at `path` now. */
Closure *closure_load(Arena *arena, Loader *loader, const char *path, const Binary *binary);

/* The same with other settings, such as another closure's. */
Closure *closure_load_by(Search search, const char *path, const Binary *binary);

/* The closure as it would be if the subject had these dependencies. */
Closure *closure_with_dependencies(const Closure *closure, Dependencies dependencies);

/* NULL unless this file is loaded, under whatever name. */
Loaded *closure_find(const Closure *closure, const Binary *binary);

/* The closure once all that `defer` has deferred, and that is found, has been loaded too. */
const Closure *closure_with_deferred(const Closure *closure);

/* The order without what closure_with_deferred has added. */
LoadedList closure_at_start(const Closure *closure);

/* Whether some library has not been found. */
bool closure_has_gaps(const Closure *closure);

/* Adds a plugin, as dlopen from the first file would, and makes it the subject. */
void closure_add_plugin(Arena *arena, Closure *closure, const char *path, const Binary *binary);

/*
 * For each position, the previous object on a shortest path from the subject; NULL if there is no
 * path.
 */
Loaded **closure_reached_from(Arena *arena, const Closure *closure);

typedef bool DeferredFilter(const void *context, const DlopenEntry *entry, const Loaded *library);

/* Accepts the libraries that are optional, and so load at start. */
DeferredFilter deferred_is_optional;

/* The same for a closure_with_deferred, also through the deferred libraries that `follows` accepts.
 */
Loaded **closure_reached_through(Arena *arena, const Closure *closure, DeferredFilter *follows,
                                 const void *context);

/* The first library on that way to `library` that is deferred and not needed; NULL if none is. */
const Loaded *closure_first_deferred(const Closure *closure, Loaded *const *reached_from,
                                     const Loaded *library);

/* Whether one of the DT_NEEDED entries of `user` loads `library`. */
bool loaded_needs(const Loaded *user, const Loaded *library);

/* The names from the subject, by its path, to `library`. */
Strings closure_chain(Arena *arena, const Closure *closure, Loaded *const *reached_from,
                      const Loaded *library);

/* Why a closure cannot be trusted, or NULL. */
const char *closure_problem(Arena *arena, const Closure *closure);

/*
 * binding.c: Which definition each reference gets. The closure's store must have been made with
 * symbols.
 */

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
