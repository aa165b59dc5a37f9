/*
 * What a library does before main, no symbol shows. But its constructor can only matter to the rest
 * of the process through the symbols that it takes from there. libglog's registers flags with
 * libgflags, so it stays; libcudart's calls only libc, so it goes.
 *
 * Destructors count as constructors do, and run in the opposite order.
 */
#include "base/path.h"
#include "elf/constructors.h"
#include "loader/runtime.h"
#include "needed/comparison.h"

typedef struct {
    const Loaded *provider;
    const char *symbol;
    bool from_host; /* the subject stands in for the program that will load it */
} Use;

typedef VEC(Use) Uses;

/* What has been worked out about the libraries of one closure, by position. */
typedef struct {
    Arena *arena;
    const Closure *closure;
    LoadedList runtimes;
    Uses **uses;
    signed char *constructs; /* 0 until it is known, then 1 or -1 */
} Survey;

static Survey survey_of(Arena *arena, const Closure *closure) {
    size_t count = closure->order.len;
    Survey survey = {arena, closure, .uses = NEW_ARRAY(arena, Uses *, count),
                     .constructs = NEW_ARRAY(arena, signed char, count)};
    EACH (loaded, closure->order)
        if (runtime_is_any(*loaded))
            PUSH(arena, &survey.runtimes, *loaded);
    return survey;
}

static bool has_constructor(const Survey *survey, const Loaded *library) {
    signed char *known = &survey->constructs[library->position];
    if (!*known) {
        Store *store = &survey->closure->search.loader->store;
        bool counts = loaded_symbols(library) && library != survey->closure->subject &&
                      !runtime_is_any(library);
        const char *path = counts && store->sysroot ? store_real_path(store, library->found.path)
                                                    : library->found.path;
        *known = counts && (!path || constructors_present(path, loaded_symbols(library))) ? 1 : -1;
    }
    return *known > 0;
}

/* Each user of a template or an inline function has a copy, and all bind to the first of them. */
static bool is_copy(const Symbol *reference) {
    return reference->flags & SYMBOL_DEFINED && reference->flags & SYMBOL_WEAK &&
           text_after(reference->name, "_Z");
}

/*
 * In "inline Registry &registry() { static Registry r; return r; }", all who have a copy of r share
 * one. That matters for a variable, but not for a vtable or the standard library's tables.
 */
static bool is_shared_variable(const Symbol *copy) {
    static const char *const constants[] = {"_ZT*",     "_ZSt*",     "_ZNSt*", "_ZZNSt*",
                                            "_ZZNKSt*", "_ZGVZNSt*", NULL};
    return copy->flags & SYMBOL_DATA && !text_matches_any(copy->name, constants);
}

/* malloc and stdout are the runtime's, also where an allocator or the program stands in. */
static bool is_runtime_symbol(const Survey *survey, const Symbol *reference) {
    EACH (runtime, survey->runtimes)
        if (binding_definition_in(survey->closure, *runtime, reference))
            return true;
    return false;
}

/* What a shared library's closure leaves undefined, the program that loads it has to define. */
static const char *taken_from_host(const Survey *survey, const Loaded *user) {
    if (survey->closure->subject->found.binary->kind != BINARY_LIBRARY)
        return NULL;
    EACH (need, user->needs)
        if (*need && !(*need)->found.binary)
            return NULL;
    References unresolved = binding_unresolved(survey->arena, survey->closure, user);
    return unresolved.len ? unresolved.at[0]->name : NULL;
}

/* Notes the name at the position of each object that the call can get to. */
static void follow_call(const Closure *closure, Binding call, const char **taken) {
    for (; call.provider; call = change_onward(closure, call))
        taken[call.provider->position] = call.definition->name;
}

/* The other objects that `user` takes symbols from, each with one of them. */
static Uses uses_of(const Survey *survey, const Loaded *user) {
    Uses **known = &survey->uses[user->position];
    if (*known)
        return **known;
    *known = NEW(survey->arena, Uses);
    if (!loaded_symbols(user))
        return **known;
    const Closure *closure = survey->closure;
    const char **taken = NEW_ARRAY(survey->arena, const char *, closure->order.len);
    EACH (entry, loaded_symbols(user)->references) {
        const Symbol *reference = *entry;
        if ((is_copy(reference) && !is_shared_variable(reference)) ||
            is_runtime_symbol(survey, reference))
            continue;
        follow_call(closure, binding_resolve(closure, user, reference), taken);
        for (size_t i = 0; is_copy(reference) && i < closure->order.len; i++)
            if (binding_definition_in(closure, closure->order.at[i], reference))
                taken[i] = reference->name;
    }
    /* A tracer's constructor may look the next definitions up and call them, with no relocation. */
    if (change_can_forward(user))
        EACH (symbol, loaded_symbols(user)->all)
            if (symbol->flags & SYMBOL_DEFINED && !is_runtime_symbol(survey, symbol))
                follow_call(closure, (Binding){user, symbol}, taken);
    EACH (other, closure->order)
        if (*other != user && taken[(*other)->position])
            PUSH(survey->arena, *known, (Use){*other, taken[(*other)->position], false});
    const char *hosts = taken_from_host(survey, user);
    if (hosts)
        PUSH(survey->arena, *known, (Use){closure->subject, hosts, true});
    return **known;
}

/* For each position, the use through which a call from `start` can get there; or a zeroed one. */
static const Use *reach_from(const Survey *survey, const Loaded *start, Loaded *const *ends) {
    Use *reached = NEW_ARRAY(survey->arena, Use, survey->closure->order.len);
    VEC(const Loaded *) queue = {0};
    PUSH(survey->arena, &queue, start);
    for (size_t next = 0; next < queue.len; next++) {
        Uses uses = uses_of(survey, queue.at[next]);
        EACH (use, uses) {
            size_t position = use->provider->position;
            if (reached[position].provider)
                continue;
            reached[position] = *use;
            if (use->provider != survey->closure->subject && !(ends && ends[position]))
                PUSH(survey->arena, &queue, use->provider);
        }
    }
    return reached;
}

Change startup_lost_constructor(const Comparison *comparison) {
    const Closure *before = comparison->before;
    const bool *unwanted = comparison->assurances.unwanted;
    Survey survey = survey_of(comparison->arena, before);
    EACH (entry, before->order) {
        const Loaded *library = *entry;
        if (comparison->later[library->position] || (unwanted && unwanted[library->position]) ||
            !has_constructor(&survey, library))
            continue;
        const Use *reached = reach_from(&survey, library, comparison->later);
        for (size_t i = 0; i < before->order.len; i++)
            if (reached[i].provider && comparison->later[i])
                return (Change){"constructor",
                                text_format(comparison->arena,
                                            "%s has a constructor, which can use %s of %s; "
                                            "\"drop\" removes it",
                                            path_base(library->name), reached[i].symbol,
                                            reached[i].from_host
                                                ? "the program that loads it"
                                                : path_base(reached[i].provider->name)),
                                library};
    }
    return (Change){0};
}

typedef struct {
    Arena *arena;
    bool *visited;
    LoadedList order;
} Sort;

static void visit(Sort *sort, Loaded *loaded) {
    if (sort->visited[loaded->position])
        return;
    sort->visited[loaded->position] = true;
    EACH (need, loaded->needs)
        if (*need && (*need)->position > 0)
            visit(sort, *need);
    PUSH(sort->arena, &sort->order, loaded);
}

/* Depth first: musl from the program, and glibc since 2.35 from each object, the last first. */
static LoadedList order_depth_first(Arena *arena, const Closure *closure) {
    Sort sort = {arena, NEW_ARRAY(arena, bool, closure->order.len), {0}};
    size_t count = closure->order.len;
    for (size_t i = 0; i < count; i++)
        visit(&sort, closure->order.at[closure->search.platform->musl ? i : count - 1 - i]);
    return sort.order;
}

static bool needs(const Loaded *user, const Loaded *library) {
    EACH (need, user->needs)
        if (*need == library)
            return true;
    return false;
}

/* Older glibc moves each object behind the last one that needs it, and then starts at the end. */
static LoadedList order_by_moving(Arena *arena, const Closure *closure) {
    size_t count = closure->order.len;
    Loaded **list = NEW_ARRAY(arena, Loaded *, count);
    size_t *moves = NEW_ARRAY(arena, size_t, count);
    memcpy((void *)list, (void *)closure->order.at, count * sizeof(Loaded *));
    for (size_t i = 1; i < count;) {
        Loaded *loaded = list[i];
        size_t last = count - 1;
        while (last > i && !needs(list[last], loaded))
            last--;
        /* Only a cycle moves one object that often. */
        if (last == i || ++moves[loaded->position] > count) {
            i++;
            continue;
        }
        memmove((void *)&list[i], (void *)&list[i + 1], (last - i) * sizeof(Loaded *));
        list[last] = loaded;
    }
    LoadedList order = {0};
    for (size_t i = count; i-- > 0;)
        PUSH(arena, &order, list[i]);
    return order;
}

static Change order_change(const Comparison *comparison, const Loaded *user, Use use) {
    return (Change){"order",
                    text_format(comparison->arena,
                                "without it, the constructors of %s and %s would change places, "
                                "and the first can use %s without needing the second",
                                path_base(user->name), path_base(use.provider->name), use.symbol),
                    NULL};
}

static Change compare_orders(const Comparison *comparison, const Survey *survey,
                             LoadedList (*order_of)(Arena *, const Closure *)) {
    Arena *arena = comparison->arena;
    LoadedList before = order_of(arena, comparison->before);
    LoadedList after = order_of(arena, comparison->after);
    size_t *rank = NEW_ARRAY(arena, size_t, after.len);
    for (size_t i = 0; i < before.len; i++)
        if (comparison->later[before.at[i]->position])
            rank[comparison->later[before.at[i]->position]->position] = i;
    for (size_t i = 0; i < after.len; i++) {
        const Use *reached = NULL;
        for (size_t j = 0; j < after.len; j++) {
            const Loaded *user = after.at[i];
            const Loaded *other = after.at[j];
            if ((i < j) == (rank[user->position] < rank[other->position]) ||
                !has_constructor(survey, user) || !has_constructor(survey, other))
                continue;
            reached = reached ? reached : reach_from(survey, user, NULL);
            if (reached[other->position].provider)
                return order_change(comparison, user, reached[other->position]);
        }
    }
    return (Change){0};
}

/* What is linked against an older glibc may run on either kind. */
static bool may_run_on_older_glibc(const Closure *closure) {
    Symbol since_2_35 = symbol_named("_dl_find_object", 0);
    return !closure->search.platform->musl &&
           !binding_resolve(closure, closure->subject, &since_2_35).provider;
}

Change startup_changed_order(const Comparison *comparison) {
    Survey survey = survey_of(comparison->arena, comparison->after);
    Change change = compare_orders(comparison, &survey, order_depth_first);
    return change.code || !may_run_on_older_glibc(comparison->before)
               ? change
               : compare_orders(comparison, &survey, order_by_moving);
}
