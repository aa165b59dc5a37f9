/*
 * A reference can only get another definition if the library that gave it has left, or has moved
 * behind another in the lookup order. Those few are the suspects. Each remaining reference is
 * offered to them alone, and is resolved in full only when one of them defines it.
 */
#include "needed/change.h"

#include "base/path.h"
#include "loader/runtime.h"
#include "needed/comparison.h"

static const char *name_of(const Loaded *loaded) {
    return loaded ? path_base(loaded->name) : "nowhere";
}

static Loaded *counterpart(const Closure *before, const Closure *after, const Loaded *loaded) {
    if (loaded == after->subject)
        return before->subject;
    Loaded *named = map_get(&before->by_name, loaded->name);
    if (named || !loaded->found.binary)
        return named;
    EACH (other, before->order)
        if ((*other)->found.binary == loaded->found.binary)
            return *other;
    return NULL;
}

static bool covers(Arena *arena, SearchDirs dirs, SearchDirs others) {
    EACH (other, others) {
        bool found = false;
        const char *wanted = path_clean(arena, other->dir);
        EACH (dir, dirs)
            found = found || text_equal(path_clean(arena, dir->dir), wanted);
        if (!found)
            return false;
    }
    return true;
}

/* Where the loader looks depends only on the files through which it has come to a library. */
static bool is_reached_alike(const Loaded *was, const Loaded *now) {
    do {
        was = was->parent;
        now = now->parent;
    } while (was && now && text_equal(was->found.path, now->found.path));
    return !was && !now;
}

/*
 * At a link both closures read a library from where the linker found it, which says nothing of the
 * loader. Take "-lA -lB -rpath /opt/lib", where A needs B and neither is installed yet. The loader
 * finds B in neither closure today. Once B is in /opt/lib, it will for the program's own entry, but
 * not for A's. So B's entry may go only if A searches every directory that the program does.
 */
static bool found_alike_when_run(const Comparison *comparison, const Loaded *was,
                                 const Loaded *now) {
    if (text_equal(was->name, now->name) && is_reached_alike(was, now))
        return true;
    const Search *before = &comparison->before->search;
    const Search *after = &comparison->after->search;
    const Binary *linked = was->found.binary;
    const Binary *first = search_at_run_time(before, was->parent, was->name).binary;
    const Binary *second = search_at_run_time(after, now->parent, now->name).binary;
    if (second == linked && (first == linked || !first))
        return true;
    return first == second && (map_has(&before->loader->linker->on_system, was->name) ||
                               covers(comparison->arena, search_dirs(after, now->parent),
                                      search_dirs(before, was->parent)));
}

static Change match_libraries(Comparison *comparison) {
    Arena *arena = comparison->arena;
    const Closure *after = comparison->after;
    bool linking = after->search.loader->linker;
    EACH (entry, after->order) {
        Loaded *now = *entry;
        Loaded *was = counterpart(comparison->before, after, now);
        if (!was)
            return (Change){"place",
                            text_format(arena, "without it, %s would be loaded", now->name), NULL};
        comparison->earlier[now->position] = was;
        comparison->later[was->position] = now;
        if (now != after->subject && (was->found.binary != now->found.binary ||
                                      (linking && was->found.binary && was->parent && now->parent &&
                                       !found_alike_when_run(comparison, was, now))))
            return (Change){"place",
                            text_format(arena, "without it, %s would not find %s in the same place",
                                        name_of(now->parent), name_of(was)),
                            was};
    }
    return (Change){0};
}

static LoadedList find_suspects(const Comparison *comparison) {
    const Closure *before = comparison->before;
    bool *steady = NEW_ARRAY(comparison->arena, bool, before->order.len);
    size_t furthest = 0;
    for (size_t i = 0; i < comparison->after->order.len; i++) {
        size_t position = comparison->earlier[i]->position;
        steady[position] = position >= furthest;
        furthest = position > furthest ? position : furthest;
    }
    LoadedList suspects = {0};
    EACH (loaded, before->order)
        if (!steady[(*loaded)->position])
            PUSH(comparison->arena, &suspects, *loaded);
    return suspects;
}

static bool is_suspect(const Comparison *comparison, LoadedList suspects, const Symbol *reference) {
    EACH (suspect, suspects)
        if (binding_may_define(comparison->after, *suspect, reference))
            return true;
    return false;
}

bool change_are_twins(Binding a, Binding b) {
    static const char *const replaceable[] = {"_Zn[wa]*", "_Zd[la]*", NULL};
    return (runtime_is_glibc(a.provider) && runtime_is_glibc(b.provider)) ||
           (a.definition->flags & b.definition->flags & SYMBOL_WEAK &&
            text_after(a.definition->name, "_Z") &&
            !text_matches_any(a.definition->name, replaceable));
}

static bool is_same(const Comparison *comparison, Binding was, Binding now) {
    if (was.provider && now.provider)
        return comparison->earlier[now.provider->position] == was.provider ||
               change_are_twins(was, now);
    /* Whatever a shared library needs, the process that loads it has libc already. */
    return !now.provider &&
           (!was.provider || (comparison->before->subject->found.binary->kind == BINARY_LIBRARY &&
                              runtime_is_libc(was.provider)));
}

bool change_can_forward(const Loaded *loaded) {
    return loaded_symbols(loaded) && loaded_symbols(loaded)->calls_dlsym &&
           !runtime_is_glibc(loaded);
}

Binding change_next_definition(const Closure *closure, const Loaded *after, const Symbol *name) {
    for (size_t i = after->position + 1; i < closure->order.len && !closure->order.at[i]->auditing;
         i++) {
        const Symbol *definition = symbol_find_default(loaded_symbols(closure->order.at[i]), name);
        if (definition)
            return (Binding){closure->order.at[i], definition};
    }
    return (Binding){0};
}

/* Old linkers export _init and _fini from every file. */
static bool is_interceptable(const Symbol *definition) {
    return definition->flags & SYMBOL_FUNCTION && !text_equal(definition->name, "_init") &&
           !text_equal(definition->name, "_fini");
}

bool change_can_pass_on(Binding call) {
    return is_interceptable(call.definition) && !change_are_twins(call, call) &&
           change_can_forward(call.provider);
}

Binding change_onward(const Closure *closure, Binding call) {
    return change_can_pass_on(call)
               ? change_next_definition(closure, call.provider, call.definition)
               : (Binding){0};
}

/* Follows a call from `was`, which stays, through every object that may pass it on. */
static Change compare_forwarding(const Comparison *comparison, Binding was) {
    while (was.provider && comparison->later[was.provider->position] && change_can_pass_on(was)) {
        Binding next = change_next_definition(comparison->before, was.provider, was.definition);
        Binding now = change_next_definition(
            comparison->after, comparison->later[was.provider->position], was.definition);
        if (!is_same(comparison, next, now))
            return (Change){"forwarded",
                            text_format(comparison->arena, "%s can pass calls of %s on to %s",
                                        name_of(was.provider), was.definition->name,
                                        name_of(next.provider)),
                            next.provider};
        was = next;
    }
    return (Change){0};
}

static Change compare_references(const Comparison *comparison, LoadedList suspects,
                                 const Loaded *user) {
    const Loaded *earlier_user = comparison->earlier[user->position];
    EACH (entry, loaded_symbols(user)->references) {
        const Symbol *reference = *entry;
        if (!is_suspect(comparison, suspects, reference))
            continue;
        Binding was = binding_resolve(comparison->before, earlier_user, reference);
        if (!is_same(comparison, was, binding_resolve(comparison->after, user, reference)))
            return (Change){"binding",
                            text_format(comparison->arena, "%s takes %s from %s",
                                        name_of(earlier_user), reference->name,
                                        name_of(was.provider)),
                            was.provider};
        Change change = compare_forwarding(comparison, was);
        if (change.code)
            return change;
    }
    return (Change){0};
}

/*
 * Two kinds of symbol have no relocation. A program calls its own definitions directly, and clang
 * links a sanitizer's interceptors into it. And gold and mold keep the imports of discarded code,
 * which whoever links against a library must be able to resolve.
 */
static Change compare_own_symbols(const Comparison *comparison, LoadedList suspects) {
    const Closure *before = comparison->before;
    const bool *unwanted = comparison->assurances.unwanted;
    bool is_library = before->subject->found.binary->kind == BINARY_LIBRARY;
    bool forwards = change_can_forward(before->subject);
    Change change = {0};
    EACH (symbol, loaded_symbols(before->subject)->all) {
        bool defined = symbol->flags & SYMBOL_DEFINED;
        if (change.code || symbol->flags & (SYMBOL_LOOKED_UP | SYMBOL_HIDDEN) ||
            !(defined ? forwards : is_library) || !is_suspect(comparison, suspects, symbol))
            continue;
        if (defined) {
            change = compare_forwarding(comparison, (Binding){before->subject, symbol});
            continue;
        }
        const Loaded *provider = binding_resolve(before, before->subject, symbol).provider;
        if (provider && !(unwanted && unwanted[provider->position]) &&
            !binding_resolve(comparison->after, comparison->after->subject, symbol).provider)
            change = (Change){"discarded-code",
                              text_format(comparison->arena,
                                          "only discarded code refers to %s; \"drop\" removes it",
                                          symbol->name),
                              provider};
    }
    return change;
}

static Change unreadable(const Comparison *comparison, const Loaded *library) {
    return (Change){"unreadable",
                    text_format(comparison->arena,
                                "%s cannot be read here, and might need it; make it findable, or "
                                "name it with \"system\"",
                                name_of(library)),
                    library};
}

static Change compare_bindings(const Comparison *comparison) {
    const Closure *after = comparison->after;
    const bool *inert = comparison->assurances.inert;
    LoadedList suspects = find_suspects(comparison);
    const Loaded *left_unread = NULL;
    EACH (suspect, suspects)
        if (!(*suspect)->found.binary && !comparison->later[(*suspect)->position])
            left_unread = *suspect;
    Change change = {0};
    for (size_t i = 0; i < after->order.len && suspects.len && !change.code; i++) {
        const Loaded *user = after->order.at[i];
        const Loaded *earlier = comparison->earlier[i];
        if (!loaded_symbols(user))
            change = inert && inert[earlier->position] ? change : unreadable(comparison, earlier);
        else if (left_unread && binding_undefined(comparison->arena, after, user).len)
            change = unreadable(comparison, left_unread);
        else
            change = compare_references(comparison, suspects, user);
    }
    return change.code ? change : compare_own_symbols(comparison, suspects);
}

Change change_between(Arena *arena, const Closure *before, const Closure *after,
                      Assurances assurances) {
    if (before->too_large || after->too_large)
        return (Change){"unreadable", "too many libraries are loaded to tell", NULL};
    Comparison comparison = {arena,
                             before,
                             after,
                             assurances,
                             NEW_ARRAY(arena, Loaded *, after->order.len),
                             NEW_ARRAY(arena, Loaded *, before->order.len)};
    Change change = match_libraries(&comparison);
    if (!change.code)
        change = compare_bindings(&comparison);
    if (!change.code)
        change = startup_lost_constructor(&comparison);
    return change.code ? change : startup_changed_order(&comparison);
}
