#include "needed/traits.h"

#include "base/text.h"
#include "elf/analysis.h"
#include "elf/constants.h"
#include "loader/closure.h"
#include "loader/loader.h"

#include <elf.h>
#include <string.h>

enum { OFTEN = 16 };

typedef enum {
    CONSTRUCTOR = 1,
    CONSTANTS = 2,
    USES = 4,
    STATIC_TLS = 8,
    ODD_RELOCATIONS = 16,
    LIBRARY_NAMES = 32,
    NAMES_IN_CODE = 64,
    CALLS = 128, /* and a bit for each further CallRoot */
} Trait;

typedef struct Traits {
    Arena *arena;
    const char *path;
    const SymbolTable *symbols;
    unsigned known; /* a Trait for each of these that has been read */
    OwnCode own_code;
    const Map *calls[FROM_ALLOCATOR + 1];
    Constants constants;
    size_t asked_for_suffixes;
    Suffixes used_suffixes; /* set once asked_for_suffixes reaches OFTEN */
    Strings library_names;
    Bytes names_in_code;
    Indexes static_tls, odd_relocations;
} Traits;

/* A link writes several outputs under one path, so the symbols tell them apart. */
static Traits *find_traits(Loader *loader, const Loaded *loaded) {
    Store *store = &loader->store;
    Traits *traits = map_get(&loader->traits, loaded->found.path);
    if (traits && traits->symbols == loaded_symbols(loaded))
        return traits;
    const char *path = text_copy(store->arena, loaded->found.path);
    traits = NEW(store->arena, Traits);
    *traits =
        (Traits){store->arena, store_openable(store, path), .symbols = loaded_symbols(loaded)};
    map_put(store->arena, &loader->traits, path, traits);
    return traits;
}

static Traits *traits_of(const Closure *closure, const Loaded *loaded) {
    Loaded *own = closure->order.at[loaded->position];
    if (!own->traits)
        own->traits = find_traits(closure->search.loader, own);
    return own->traits;
}

static bool is_new(Traits *traits, Trait trait) {
    bool known = traits->known & trait;
    traits->known |= trait;
    return !known;
}

OwnCode traits_own_code(const Closure *closure, const Loaded *loaded) {
    if (!loaded_symbols(loaded) || runtime_is_any(loaded))
        return (OwnCode){0};
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, CONSTRUCTOR))
        traits->own_code = constructors_read(traits->path, traits->symbols);
    return traits->own_code;
}

bool traits_has_constructor(const Closure *closure, const Loaded *loaded) {
    OwnCode code = traits_own_code(closure, loaded);
    return code.constructors || code.destructors;
}

bool traits_has_exit_handlers(const Loaded *loaded) {
    static const char *const registrars[] = {"__cxa_atexit", "atexit", "on_exit", NULL};
    if (loaded_symbols(loaded) && !runtime_is_any(loaded))
        EACH (reference, loaded_symbols(loaded)->references)
            if (symbol_is_import(*reference) && text_among((*reference)->name, registrars))
                return true;
    return false;
}

bool traits_runs_at_exit(const Closure *closure, const Loaded *loaded) {
    return traits_own_code(closure, loaded).destructors || traits_has_exit_handlers(loaded);
}

bool traits_is_allocator(const Loaded *loaded) {
    for (const char *const *name = allocator_functions; *name; name++) {
        Symbol symbol = symbol_named(*name, 0);
        if (symbol_find_default(loaded_symbols(loaded), &symbol))
            return true;
    }
    return false;
}

const Map *traits_calls(const Closure *closure, const Loaded *loaded, CallRoot root) {
    OwnCode code = traits_own_code(closure, loaded);
    if ((root == FROM_CONSTRUCTORS && !code.constructors) ||
        (root == FROM_DESTRUCTORS && !code.destructors &&
         !(code.constructors && traits_has_exit_handlers(loaded))))
        return NULL;
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, (Trait)(CALLS << root)))
        traits->calls[root] = call_graph_from(traits->arena, traits->path, traits->symbols, root);
    return traits->calls[root];
}

Indexes traits_odd_relocations(const Closure *closure, const Loaded *loaded) {
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, ODD_RELOCATIONS))
        traits->odd_relocations = imports_with_odd_relocations(traits->arena, traits->path);
    return traits->odd_relocations;
}

DataSymbol traits_variable(const Closure *closure, const Loaded *loaded, const Symbol *definition) {
    return imports_variable(traits_of(closure, loaded)->path,
                            (size_t)(definition - loaded_symbols(loaded)->all.at));
}

Constants traits_constants(const Closure *closure, const Loaded *loaded) {
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, CONSTANTS))
        traits->constants = constants_read(traits->arena, traits->path);
    return traits->constants;
}

Strings traits_names_in_code(Arena *arena, const Closure *closure, const Loaded *loaded,
                             NameFilter filter) {
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, NAMES_IN_CODE))
        traits->names_in_code = constants_in_code(traits->arena, traits->path);
    Strings names = {0};
    const char *end = traits->names_in_code.data + traits->names_in_code.len;
    for (const char *name = traits->names_in_code.data; name < end; name += strlen(name) + 1)
        if (name_filter_passes(filter, symbol_hash(name)) && !symbol_is_linkers_own(name))
            PUSH(arena, &names, name);
    return names;
}

bool traits_names_library(const Closure *closure, const Loaded *loaded, const Loaded *library) {
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, LIBRARY_NAMES))
        traits->library_names =
            constants_libraries(traits->arena, traits_constants(closure, loaded));
    EACH (name, traits->library_names) {
        const char *version = text_after(path_base(library->name), *name);
        if (version && (!*version || *version == '.'))
            return true;
    }
    return false;
}

/* With no filter, those that are used. */
static Suffixes find_suffixes(Arena *arena, Constants constants, NameFilter filter) {
    Suffixes suffixes = {0};
    for (const Constant *constant = constants.first; constant; constant = constant->next) {
        /* The GNU hash of each suffix, computed from the hash of the next shorter suffix. */
        uint32_t hash = 5381, power = 1;
        for (size_t at = constant->len; at-- > 0; power *= 33) {
            hash += (5381 * 32 + (uint32_t)constant->text[at]) * power;
            if ((filter.words ? name_filter_passes(filter, hash)
                              : constant_is_used(constant, at)) &&
                !symbol_is_linkers_own(constant->text + at))
                PUSH(arena, &suffixes, (Suffix){{constant->text + at, .hash = hash | 1}, constant});
        }
    }
    return suffixes;
}

static void find_uses(Traits *traits) {
    if (is_new(traits, USES))
        constant_uses_find(traits->path, traits->constants);
}

/* Reading a file's code rules out most of its suffixes, which pays if they are often asked for. */
Suffixes traits_suffixes(Arena *arena, const Closure *closure, const Loaded *loaded,
                         NameFilter filter) {
    Constants constants = traits_constants(closure, loaded);
    Traits *traits = traits_of(closure, loaded);
    if (++traits->asked_for_suffixes < OFTEN || loaded->found.binary->target.machine != EM_X86_64)
        return find_suffixes(arena, constants, filter);
    if (traits->asked_for_suffixes == OFTEN) {
        find_uses(traits);
        traits->used_suffixes = find_suffixes(traits->arena, constants, (NameFilter){0});
    }
    Suffixes suffixes = {0};
    EACH (suffix, traits->used_suffixes)
        if (name_filter_passes(filter, suffix->name.hash))
            PUSH(arena, &suffixes, *suffix);
    return suffixes;
}

bool traits_uses_string(const Closure *closure, const Loaded *loaded, Suffix suffix) {
    size_t skipped = (size_t)(suffix.name.name - suffix.constant->text);
    if (!constant_is_used(suffix.constant, skipped))
        find_uses(traits_of(closure, loaded));
    return constant_is_used(suffix.constant, skipped);
}

Indexes traits_static_tls(const Closure *closure, const Loaded *loaded) {
    const Binary *binary = loaded->found.binary;
    if (!loaded_symbols(loaded) || (binary->target.machine == EM_X86_64 && !binary->static_tls))
        return (Indexes){0};
    Traits *traits = traits_of(closure, loaded);
    if (is_new(traits, STATIC_TLS))
        traits->static_tls = marks_static_tls(traits->arena, traits->path);
    return traits->static_tls;
}
