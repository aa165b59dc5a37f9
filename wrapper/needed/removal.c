/*
 * Starts by removing every candidate, and puts back the one to blame for each change until there
 * is none. Removing them one at a time would never get rid of two that only use each other.
 */
#include "needed/removal.h"

typedef struct {
    Arena *arena;
    const Closure *closure;
    Removals removals;
    Assurances assurances;
} Trial;

Closure *removal_reload(Arena *arena, const Closure *closure, Dependencies dependencies) {
    const Search *search = &closure->search;
    Binary *binary = NEW(arena, Binary);
    *binary = *closure->subject->found.binary;
    binary->dependencies = dependencies;
    const Loaded *first = closure->order.at[0];
    bool hosted = first != closure->subject;
    Closure *other = closure_load(arena, search->loader, first->found.path,
                                  hosted ? first->found.binary : binary);
    if (hosted)
        closure_add_plugin(arena, other, closure->subject->found.path, binary);
    return other;
}

const Closure *removal_result(Arena *arena, const Closure *closure, Removals removals) {
    Dependencies all = closure->subject->found.binary->dependencies;
    Dependencies left = {0};
    for (size_t i = 0; i < all.len; i++)
        if (!removals.at[i].goes)
            PUSH(arena, &left, all.at[i]);
    return left.len == all.len ? closure : removal_reload(arena, closure, left);
}

static Change try_removals(const Trial *trial) {
    const Closure *after = removal_result(trial->arena, trial->closure, trial->removals);
    return after == trial->closure
               ? (Change){0}
               : change_between(trial->arena, trial->closure, after, trial->assurances);
}

static void keep(Removal *removal, const char *code, const char *reason) {
    removal->goes = false;
    removal->code = code;
    removal->reason = reason;
}

/* For each position, the names that the subject takes from there. */
static Strings *symbols_taken(Arena *arena, const Closure *closure) {
    const Loaded *subject = closure->subject;
    Strings *taken = NEW_ARRAY(arena, Strings, closure->order.len);
    EACH (reference, loaded_symbols(subject)->references) {
        const Loaded *provider = symbol_is_import(*reference)
                                     ? binding_resolve(closure, subject, *reference).provider
                                     : NULL;
        if (provider)
            PUSH(arena, &taken[provider->position], (*reference)->name);
    }
    return taken;
}

/*
 * glibc 2.34 moved libpthread's symbols to libc, but a file that asks libpthread for a version has
 * to run on an older one too.
 */
static void keep_for_versions(const Trial *trial, Removal *removal) {
    EACH (need, loaded_symbols(trial->closure->subject)->version_needs) {
        if (!text_equal(need->library, removal->library))
            continue;
        if (need->symbol)
            keep(removal, "used", text_format(trial->arena, "the output uses %s", need->symbol));
        else if (removal->goes && !removal->forced)
            keep(removal, "discarded-code",
                 text_format(trial->arena,
                             "only discarded code asks for its version %s; \"drop\" removes it",
                             need->version));
    }
}

static void keep_what_is_used(const Trial *trial) {
    Arena *arena = trial->arena;
    const Loaded *subject = trial->closure->subject;
    const Strings *taken = symbols_taken(arena, trial->closure);
    for (size_t i = 0; i < subject->needs.len; i++) {
        Removal *removal = &trial->removals.at[i];
        const Loaded *library = subject->needs.at[i];
        Strings symbols = library ? taken[library->position] : (Strings){0};
        keep_for_versions(trial, removal);
        strings_sort(symbols);
        if (symbols.len)
            keep(removal, "used",
                 text_format(arena, "the output uses %s", strings_summary(arena, symbols, 3)));
        else if (removal->goes && !(library && library->found.binary))
            keep(removal, "unreadable",
                 text_format(arena, "%s cannot be read here, so its use is not known",
                             removal->library));
    }
}

/* A forced entry, and the libraries that only forced entries lead to. */
static const bool *find_unwanted(const Trial *trial) {
    const Closure *closure = trial->closure;
    bool *unwanted = NEW_ARRAY(trial->arena, bool, closure->order.len);
    bool *seen = NEW_ARRAY(trial->arena, bool, closure->order.len);
    for (size_t i = 0; i < closure->order.len; i++)
        unwanted[i] = true;
    for (size_t i = 0; i < trial->removals.len; i++)
        if (trial->removals.at[i].forced && closure->subject->needs.at[i])
            seen[closure->subject->needs.at[i]->position] = true;
    LoadedList queue = {0};
    PUSH(trial->arena, &queue, closure->subject);
    for (size_t next = 0; next < queue.len; next++) {
        const Loaded *loaded = queue.at[next];
        unwanted[loaded->position] = false;
        EACH (need, loaded->needs) {
            if (*need && !seen[(*need)->position]) {
                seen[(*need)->position] = true;
                PUSH(trial->arena, &queue, *need);
            }
        }
    }
    return unwanted;
}

/* The removed dependency through which the missed library came in, or else the first removed. */
static size_t to_blame(const Trial *trial, Change change) {
    const Loaded *subject = trial->closure->subject;
    for (const Loaded *step = change.library; step; step = step->parent)
        for (size_t i = 0; i < subject->needs.len; i++)
            if (trial->removals.at[i].goes && subject->needs.at[i] == step)
                return i;
    size_t first = 0;
    while (!trial->removals.at[first].goes)
        first++;
    return first;
}

/* One that came back early may have been made needless by a later one. Returns whether any was. */
static bool release_needless(const Trial *trial, Indexes restored, const Removal *candidates) {
    bool any = false;
    EACH (index, restored) {
        Removal *removal = &trial->removals.at[*index];
        if (removal->goes)
            continue;
        *removal = candidates[*index];
        Change change = try_removals(trial);
        if (change.code)
            keep(removal, change.code, change.reason);
        any = any || !change.code;
    }
    return any;
}

void removal_settle(Arena *arena, const Closure *closure, Removals removals, const bool *inert) {
    Trial trial = {arena, closure, removals, {inert, NULL}};
    trial.assurances.unwanted = find_unwanted(&trial);
    keep_what_is_used(&trial);
    Removal *candidates = NEW_ARRAY(arena, Removal, removals.len);
    Indexes restored = {0};
    for (Change change; (change = try_removals(&trial)).code;) {
        size_t blamed = to_blame(&trial, change);
        candidates[blamed] = removals.at[blamed];
        keep(&removals.at[blamed], change.code, change.reason);
        PUSH(arena, &restored, blamed);
    }
    for (bool again = restored.len > 1; again;)
        again = release_needless(&trial, restored, candidates);
}

static bool asks_for_version(const SymbolTable *symbols, Strings libraries, const Symbol *import) {
    const VersionNeed *need = symbol_version_need(symbols, import);
    return need && strings_have(libraries, need->library);
}

Pruning removal_pruning(Arena *arena, const Closure *closure, Removals removals) {
    Pruning pruning = {0};
    bool forced = false;
    EACH (removal, removals) {
        if (removal->goes)
            PUSH(arena, &pruning.libraries, removal->library);
        forced = forced || (removal->goes && removal->forced);
    }
    if (!forced)
        return pruning;
    const Closure *after = removal_result(arena, closure, removals);
    const SymbolTable *symbols = loaded_symbols(closure->subject);
    EACH (symbol, symbols->all)
        if (!(symbol->flags & (SYMBOL_DEFINED | SYMBOL_LOOKED_UP | SYMBOL_HIDDEN)) &&
            (asks_for_version(symbols, pruning.libraries, symbol) ||
             (binding_resolve(closure, closure->subject, symbol).provider &&
              !binding_resolve(after, after->subject, symbol).provider)))
            PUSH(arena, &pruning.imports, (size_t)(symbol - symbols->all.at));
    return pruning;
}
