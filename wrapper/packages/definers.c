#include "base/text.h"
#include "packages/installed.h"

typedef VEC(const Definer *) DefinerList;

static void add_libraries(Definers *definers, const Installed *installed, bool likely) {
    Arena *arena = definers->store->arena;
    EACH (package, installed->all) {
        const char *name = (*package)->name;
        if (likely != (map_has(&installed->declared, name) && !known_is_runtime(name)))
            continue;
        Strings files = installed_libraries(arena, *package);
        EACH (file, files)
            PUSH(arena, &definers->libraries, (Definer){*package, *file, NULL});
    }
}

Definers definers_open(Store *store, const Installed *installed, Strings symbols) {
    Definers definers = {store, .prefix = installed->prefix};
    EACH (symbol, symbols)
        map_add(store->arena, &definers.by_symbol, *symbol, NEW(store->arena, DefinerList));
    /* Sanitizers and allocators define the names of others, so the declared come first. */
    if (symbols.len) {
        add_libraries(&definers, installed, true);
        add_libraries(&definers, installed, false);
    }
    return definers;
}

static void read_next(Definers *definers) {
    Store *store = definers->store;
    Definer *library = &definers->libraries.at[definers->read++];
    library->binary = store_binary(store, path_join(store->arena, definers->prefix, library->file));
    if (!library->binary || library->binary->kind != BINARY_LIBRARY)
        return;
    EACH (symbol, library->binary->symbols->all) {
        bool offered = (symbol->flags & (SYMBOL_DEFINED | SYMBOL_OLD_VERSION)) == SYMBOL_DEFINED;
        DefinerList *list = offered ? map_get(&definers->by_symbol, symbol->name) : NULL;
        if (list)
            PUSH(store->arena, list, library);
    }
}

/* One that needs `user` cannot be linked into it. */
static bool can_serve(const Binary *library, const Binary *user) {
    EACH (dependency, library->dependencies)
        if (text_equal(dependency->name, user->soname))
            return false;
    return library != user && target_equal(library->target, user->target);
}

const Definer *definers_find(Definers *definers, const Binary *user, const char *symbol) {
    const DefinerList *list = map_get(&definers->by_symbol, symbol);
    for (size_t i = 0; list; i++) {
        while (i == list->len && definers->read < definers->libraries.len)
            read_next(definers);
        if (i == list->len)
            break;
        if (can_serve(list->at[i]->binary, user))
            return list->at[i];
    }
    return NULL;
}
