#include "trim/tree.h"

typedef struct {
    const char *name;
    Target target;
    Symbols symbols;
    bool unsure; /* a file has an import that this library may or may not define */
} AbsentLibrary;

typedef struct {
    Arena *arena;
    VEC(AbsentLibrary *) all;
    Map by_name;
} AbsentLibraries;

static AbsentLibrary *absent_named(AbsentLibraries *libraries, const char *name,
                                   const Loaded *user) {
    AbsentLibrary *absent = map_get(&libraries->by_name, name);
    if (absent)
        return absent;
    absent = NEW(libraries->arena, AbsentLibrary);
    *absent =
        (AbsentLibrary){text_copy(libraries->arena, name), .target = user->found.binary->target};
    map_put(libraries->arena, &libraries->by_name, absent->name, absent);
    PUSH(libraries->arena, &libraries->all, absent);
    return absent;
}

/*
 * A linker gives an import the type of its definition, so an import without a type is meant to come
 * from a host.
 */
static Strings possible_definers(Arena *arena, const RuleSet *set, const Loaded *user,
                                 const Symbol *import, Strings missing) {
    const VersionNeed *need = symbol_version_need(loaded_symbols(user), import);
    const Rule *vendor = rules_vendor_of_function(set, import->name);
    Strings definers = {0};
    EACH (name, missing)
        if (need ? text_equal(need->library, *name)
                 : vendor && patterns_match(set->matcher, vendor->patterns,
                                            matcher_names(set->matcher, *name)))
            return strings_of(arena, *name);
    EACH (library, user->needs)
        if (!need && import->flags & (SYMBOL_FUNCTION | SYMBOL_DATA) && *library &&
            !(*library)->found.binary)
            PUSH(arena, &definers, (*library)->name);
    return definers;
}

static void add_imports(Arena *scratch, AbsentLibraries *libraries, const RuleSet *set,
                        const Closure *closure, const Loaded *user, Strings missing) {
    EACH (entry, loaded_symbols(user)->references) {
        const Symbol *import = *entry;
        if (!symbol_is_import(import) || binding_resolve(closure, user, import).provider)
            continue;
        Symbol definition = {import->name, import->version, import->hash,
                             SYMBOL_DEFINED |
                                 (import->flags & SYMBOL_DATA ? SYMBOL_DATA : SYMBOL_FUNCTION)};
        Strings definers = possible_definers(scratch, set, user, import, missing);
        EACH (name, definers) {
            AbsentLibrary *absent = absent_named(libraries, *name, user);
            PUSH(libraries->arena, &absent->symbols, definition);
            absent->unsure |= definers.len > 1;
        }
    }
}

static void look_at(Arena *scratch, TrimTree *tree, const TreeFile *file,
                    AbsentLibraries *libraries) {
    const Closure *closure = closure_load(scratch, tree->loader, file->names.at[0], file->binary);
    RuleSet set = rules_for_file(scratch, tree->rules, file->names.at[0], file->binary->soname);
    Strings missing = {0};
    EACH (loaded, closure->order) {
        const char *name = (*loaded)->name;
        if ((*loaded)->found.binary || *loaded == closure->interpreter)
            continue;
        PUSH(scratch, &missing, name);
        /* A staged library is not absent, though it is not found where it lies now. */
        absent_named(libraries, name, closure->subject)->unsure |=
            (*loaded)->found.unusable || map_has(&tree->dirs, name) ||
            !rules_naming(&set, RULE_BIT(RULE_SYSTEM) | RULE_BIT(RULE_VENDOR),
                          matcher_names(set.matcher, name));
    }
    EACH (user, closure->order)
        if (missing.len && (*user)->found.binary && loaded_symbols(*user))
            add_imports(scratch, libraries, &set, closure, *user, missing);
}

void absent_presume(TrimTree *tree) {
    Arena *arena = tree->loader->store.arena;
    AbsentLibraries libraries = {.arena = arena};
    EACH (file, tree->files) {
        Arena scratch = {0};
        look_at(&scratch, tree, *file, &libraries);
        arena_free(&scratch);
    }
    EACH (entry, libraries.all) {
        if ((*entry)->unsure)
            continue;
        SymbolTable *symbols = NEW(arena, SymbolTable);
        symbols->all = (*entry)->symbols;
        symbol_table_index(arena, symbols);
        Binary *binary = NEW(arena, Binary);
        *binary = (Binary){BINARY_LIBRARY, .target = (*entry)->target, .symbols = symbols};
        map_put(arena, &tree->loader->presumed, (*entry)->name, binary);
    }
}
