#include "base/text.h"
#include "check/hosts.h"

enum { HOSTS_TRIED = 16 };

typedef struct UndefinedSymbol {
    Symbol symbol;
    Indexes definers; /* into the search's files */
} UndefinedSymbol;

static const char *absolute_dir(Arena *arena, const Closure *alone) {
    return path_clean(arena, search_origin(&alone->search, alone->subject));
}

bool host_search_applies(Arena *arena, const Closure *alone) {
    return alone->subject->found.binary->kind == BINARY_LIBRARY &&
           binding_unresolved(arena, alone, alone->subject).len && private_is_library(arena, alone);
}

void host_search_add(HostSearch *search, Arena *scratch, const Closure *alone) {
    References unresolved = binding_unresolved(scratch, alone, alone->subject);
    EACH (reference, unresolved) {
        if (map_has(&search->by_name, (*reference)->name))
            continue;
        UndefinedSymbol *lacked = NEW(search->arena, UndefinedSymbol);
        lacked->symbol = symbol_named(text_copy(search->arena, (*reference)->name), 0);
        map_put(search->arena, &search->by_name, lacked->symbol.name, lacked);
        PUSH(search->arena, &search->lacked, lacked);
    }
}

void host_search_offer(HostSearch *search, const char *path, const Binary *binary) {
    bool defines_any = false;
    EACH (lacked, search->lacked) {
        if (symbol_find_default(binary->symbols, &(*lacked)->symbol)) {
            PUSH(search->arena, &(*lacked)->definers, search->files.len);
            defines_any = true;
        }
    }
    if (defines_any)
        PUSH(search->arena, &search->files, text_copy(search->arena, path));
}

static Indexes definers_of(const HostSearch *search, const Symbol *reference) {
    const UndefinedSymbol *lacked = map_get(&search->by_name, reference->name);
    return lacked ? lacked->definers : (Indexes){0};
}

/* libm defines all that a library lacks which forgot -lm, but libm loads nothing. */
static bool can_load_plugins(const Closure *closure) {
    for (size_t i = 0; i < closure->subject->position; i++)
        if (loaded_calls_dlopen(closure->order.at[i]))
            return true;
    return false;
}

/* If libA needs libB, and libB lacks symbols of libA, then libB is underlinked, not a plugin. */
static bool is_needed(const Closure *closure) {
    EACH (loaded, closure->order)
        EACH (need, (*loaded)->needs)
            if (*need == closure->subject)
                return true;
    return false;
}

/* A module that needs libsqlite3 and cannot find it lacks its symbols for that reason alone. */
static bool is_missing_library(const Closure *alone, const Closure *hosted) {
    const char *soname = hosted->order.at[0]->found.binary->soname;
    const Loaded *library = soname ? map_get(&alone->by_name, soname) : NULL;
    return library && !library->found.binary;
}

/* lib/ucx/libuct_ib.so.0 may be a plugin of lib/libuct.so.0. A libB beside libA just forgot -lA. */
static bool is_peer(Arena *arena, const Closure *alone, const Closure *hosted) {
    const Loaded *host = hosted->order.at[0];
    return host->found.binary->kind == BINARY_LIBRARY && !host->found.binary->interpreter &&
           private_is_named_for_linking(&alone->subject->found) &&
           !path_is_under(path_dir(arena, absolute_dir(arena, alone)),
                          path_clean(arena, search_origin(&hosted->search, host)));
}

static bool takes_from_host(Arena *arena, const Closure *alone, const Closure *hosted) {
    References lacking = binding_unresolved(arena, alone, alone->subject);
    EACH (reference, lacking)
        if (binding_definition_in(hosted, hosted->order.at[0], *reference))
            return true;
    return false;
}

/* zsh loads zle.so before complist.so, which lacks symbols of both. */
static Strings fellow_plugins(const HostSearch *search, Arena *arena, const Closure *alone,
                              const char *host, References lacking) {
    Loader *loader = alone->search.loader;
    const char *dir = absolute_dir(arena, alone);
    Strings fellows = {0};
    EACH (reference, lacking) {
        Indexes definers = definers_of(search, *reference);
        EACH (definer, definers) {
            const char *path = search->files.at[*definer];
            const Binary *binary = store_binary(&loader->store, path);
            if (!binary || binary->kind != BINARY_LIBRARY)
                continue;
            const Closure *its = closure_load(arena, loader, path, binary);
            const Closure *hosted = path_is_under(absolute_dir(arena, its), dir)
                                        ? host_load(arena, its, host, (Strings){0})
                                        : NULL;
            if (hosted && takes_from_host(arena, its, hosted)) {
                strings_add_once(arena, &fellows, path);
                break;
            }
        }
    }
    return fellows;
}

const Closure *host_search_try(const HostSearch *search, Arena *arena, const Closure *alone,
                               const char *host) {
    const Closure *hosted = host_load(arena, alone, host, (Strings){0});
    if (!hosted || is_needed(hosted) || is_missing_library(alone, hosted) ||
        is_peer(arena, alone, hosted) || !can_load_plugins(hosted) ||
        !takes_from_host(arena, alone, hosted))
        return NULL;
    References lacking = binding_unresolved(arena, hosted, hosted->subject);
    if (!lacking.len)
        return hosted;
    /* Python's modules do not see each other. */
    if (text_after(path_base(host), "python"))
        return NULL;
    hosted = host_load(arena, alone, host, fellow_plugins(search, arena, alone, host, lacking));
    return hosted && !binding_unresolved(arena, hosted, hosted->subject).len ? hosted : NULL;
}

const Closure *host_search_load(const HostSearch *search, Arena *arena, const Closure *alone) {
    size_t *defined = NEW_ARRAY(arena, size_t, search->files.len + 1);
    References lacking = binding_unresolved(arena, alone, alone->subject);
    EACH (reference, lacking) {
        Indexes definers = definers_of(search, *reference);
        EACH (definer, definers)
            defined[*definer]++;
    }
    const Closure *hosted = NULL;
    for (int tried = 0; tried < HOSTS_TRIED && !hosted; tried++) {
        size_t best = 0;
        for (size_t i = 0; i < search->files.len; i++)
            best = defined[i] > defined[best] ? i : best;
        if (!defined[best])
            break;
        defined[best] = 0;
        hosted = host_search_try(search, arena, alone, search->files.at[best]);
    }
    return hosted;
}
