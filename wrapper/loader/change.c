/*
 * A reference can only get another definition if the library that gave it has left, or has moved
 * behind another in the lookup order. Those few are the suspects. Each remaining reference is
 * offered to them alone, and is resolved in full only when one of them defines it.
 */
#include "loader/change.h"

#include "base/path.h"

typedef struct {
    const Closure *before, *after;
    Loaded **earlier;    /* for each position after, the same library before */
    LoadedList suspects; /* from `before` */
    const Loaded *departed_unread;
} Comparison;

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

/*
 * At link time both closures hold the linker's copy, so this asks what the loader would do. Where
 * it does not reach that copy yet, it will after installation only through the same directories.
 */
static bool found_alike_when_run(const Comparison *comparison, const Loaded *was,
                                 const Loaded *now) {
    const Search *before = &comparison->before->search;
    const Search *after = &comparison->after->search;
    const Binary *linked = was->found.binary;
    const Binary *first = search_at_run_time(before, was->parent, was->name).binary;
    const Binary *second = search_at_run_time(after, now->parent, now->name).binary;
    if (second == linked && (first == linked || !first))
        return true;
    return first == second && (map_has(&before->loader->linker->on_system, was->name) ||
                               covers(after->arena, search_dirs(after, now->parent),
                                      search_dirs(before, was->parent)));
}

static Change match_libraries(Comparison *comparison) {
    const Closure *after = comparison->after;
    bool linking = after->search.loader->linker;
    EACH (entry, after->order) {
        const Loaded *now = *entry;
        Loaded *was = counterpart(comparison->before, after, now);
        comparison->earlier[now->position] = was;
        if (now == after->subject)
            continue;
        if (!was)
            return (Change){CHANGE_ARRIVAL, NULL, NULL, now->name};
        if (was->found.binary != now->found.binary ||
            (linking && was->found.binary && was->parent && now->parent &&
             !found_alike_when_run(comparison, was, now)))
            return (Change){CHANGE_PLACE, was, NULL, NULL};
    }
    return (Change){0};
}

static void find_suspects(Comparison *comparison) {
    const Closure *before = comparison->before;
    const Closure *after = comparison->after;
    bool *steady = NEW_ARRAY(after->search.arena, bool, before->order.len);
    size_t furthest = 0;
    for (size_t i = 0; i < after->order.len; i++) {
        size_t position = comparison->earlier[i]->position;
        steady[position] = position >= furthest;
        furthest = position > furthest ? position : furthest;
    }
    steady[before->subject->position] =
        loaded_symbols(before->subject) == loaded_symbols(after->subject);
    EACH (loaded, before->order) {
        if (steady[(*loaded)->position])
            continue;
        PUSH(after->search.arena, &comparison->suspects, *loaded);
        if (!(*loaded)->found.binary && !map_has(&after->by_name, (*loaded)->name))
            comparison->departed_unread = *loaded;
    }
}

/* Copies of an inline function or a template are one definition. operator new is a choice. */
static bool interchangeable(Binding a, Binding b) {
    static const char *const replaceable[] = {"_Zn[wa]*", "_Zd[la]*", NULL};
    return a.definition->flags & b.definition->flags & SYMBOL_WEAK &&
           text_after(a.definition->name, "_Z") &&
           !text_matches_any(a.definition->name, replaceable);
}

/* Whatever a shared library needs, the process that loads it has libc already. */
static bool is_always_there(const Closure *closure, const Loaded *library) {
    return closure->subject->found.binary->kind == BINARY_LIBRARY &&
           text_matches_any(library->name, (const char *const[]){"libc.so*", "libc.musl-*", NULL});
}

static bool is_suspect(const Comparison *comparison, const Symbol *reference) {
    const Closure *after = comparison->after;
    EACH (suspect, comparison->suspects)
        if (binding_definition_in(after, *suspect, reference) ||
            (*suspect == comparison->before->subject &&
             binding_definition_in(after, after->subject, reference)))
            return true;
    return false;
}

static Change compare_references(const Comparison *comparison, const Loaded *user) {
    const Loaded *earlier_user = comparison->earlier[user->position];
    EACH (entry, loaded_symbols(user)->references) {
        const Symbol *reference = *entry;
        if (!is_suspect(comparison, reference))
            continue;
        Binding was = binding_resolve(comparison->before, earlier_user, reference);
        Binding now = binding_resolve(comparison->after, user, reference);
        bool same = was.provider && now.provider
                        ? comparison->earlier[now.provider->position] == was.provider ||
                              interchangeable(was, now)
                        : !now.provider &&
                              (!was.provider || is_always_there(comparison->before, was.provider));
        if (!same)
            return (Change){CHANGE_BINDING, was.provider, earlier_user, reference->name};
    }
    return (Change){0};
}

static Change compare_user(const Comparison *comparison, const Loaded *user) {
    const Closure *after = comparison->after;
    /* What an unread library refers to is unknown. Only an edit has to rule that out. */
    if (!loaded_symbols(user))
        return after->search.loader->linker
                   ? (Change){CHANGE_UNKNOWN, comparison->earlier[user->position], NULL, NULL}
                   : (Change){0};
    if (comparison->departed_unread && binding_undefined(after->search.arena, after, user).len)
        return (Change){CHANGE_UNKNOWN, comparison->departed_unread, NULL, NULL};
    return compare_references(comparison, user);
}

Change change_between(const Closure *before, const Closure *after) {
    Comparison comparison = {before, after,
                             .earlier = NEW_ARRAY(after->search.arena, Loaded *, after->order.len)};
    if (before->too_large || after->too_large)
        return (Change){CHANGE_UNKNOWN, before->order.at[before->order.len - 1], NULL, NULL};
    Change change = match_libraries(&comparison);
    if (change.kind)
        return change;
    find_suspects(&comparison);
    for (size_t i = 0; i < after->order.len && comparison.suspects.len && !change.kind; i++)
        change = compare_user(&comparison, after->order.at[i]);
    return change;
}

const char *change_describe(Arena *arena, Change change) {
    const char *library = change.library ? path_base(change.library->name) : "nowhere";
    switch (change.kind) {
    case CHANGE_BINDING:
        return text_format(arena, "%s takes %s from %s", path_base(change.user->name),
                           change.symbol, library);
    case CHANGE_PLACE:
        return text_format(arena, "without it, %s would not be found in the same place", library);
    case CHANGE_ARRIVAL:
        return text_format(arena, "without it, %s would be loaded", change.symbol);
    case CHANGE_UNKNOWN:
        return text_format(arena, "%s cannot be read here, so dropping it cannot be shown safe",
                           library);
    case CHANGE_NONE:
        break;
    }
    return "nothing uses it";
}
