/*
 * Two constructors keep their order if one can call the other's library, or both can call a third:
 * of two codecs that register themselves there, the first may win. Destructors run in the opposite
 * order, so that covers them too.
 */
#include "loader/runtime.h"
#include "needed/passes.h"
#include "needed/traits.h"

#include <string.h>

/* The objects in lookup order, with today's entries or with the trial's. */
typedef struct {
    const Trial *trial;
    LoadedList objects;
    bool today;
} Graph;

typedef LoadedList Ordering(Graph graph);

static Loaded *need_of(Graph graph, const Loaded *user, size_t entry) {
    return graph.today ? user->needs.at[entry] : trial_need(graph.trial, user, entry);
}

static void visit(Graph graph, Loaded *loaded, LoadedList *order) {
    if (!visited_add(&graph.trial->process->walked, loaded))
        return;
    for (size_t i = 0; i < loaded->needs.len; i++)
        if (need_of(graph, loaded, i) && need_of(graph, loaded, i)->position > 0)
            visit(graph, need_of(graph, loaded, i), order);
    PUSH(graph.trial->arena, order, loaded);
}

/* Depth first: musl from the program, and glibc since 2.35 from each object, the last first. */
static LoadedList order_depth_first(Graph graph) {
    LoadedList order = {0};
    size_t count = graph.objects.len;
    graph.trial->process->walked.round++;
    for (size_t i = 0; i < count; i++)
        visit(graph,
              graph.objects.at[graph.trial->closure->search.platform->musl ? i : count - 1 - i],
              &order);
    return order;
}

static bool needs(Graph graph, const Loaded *user, const Loaded *library) {
    for (size_t i = 0; i < user->needs.len; i++)
        if (need_of(graph, user, i) == library)
            return true;
    return false;
}

/* Older glibc moves each object behind the last one that needs it, and then starts at the end. */
static LoadedList order_by_moving(Graph graph) {
    Arena *arena = graph.trial->arena;
    size_t count = graph.objects.len;
    Loaded **list = NEW_ARRAY(arena, Loaded *, count);
    size_t *moves = NEW_ARRAY(arena, size_t, graph.trial->closure->order.len);
    memcpy((void *)list, (void *)graph.objects.at, count * sizeof(Loaded *));
    for (size_t i = 1; i < count;) {
        Loaded *loaded = list[i];
        size_t last = count - 1;
        while (last > i && !needs(graph, list[last], loaded))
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

/* For each position, the turn of that object among the chosen ones. */
static size_t *turns_of(const Trial *trial, LoadedList order, const bool *chosen) {
    size_t *turns = NEW_ARRAY(trial->arena, size_t, trial->closure->order.len), turn = 0;
    EACH (loaded, order)
        if (chosen[(*loaded)->position])
            turns[(*loaded)->position] = turn++;
    return turns;
}

static bool constructs(const Trial *trial, const Loaded *loaded) {
    return loaded != trial->closure->subject && (traits_has_constructor(trial->closure, loaded) ||
                                                 traits_runs_at_exit(trial->closure, loaded));
}

/* `moved` is in the new order. */
static bool has_swapped(LoadedList moved, size_t one, const size_t *was) {
    for (size_t i = 0; i < moved.len; i++)
        if ((i < one) != (was[moved.at[i]->position] < was[moved.at[one]->position]))
            return true;
    return false;
}

/* `user` gets to the callee, and so does the library of `other`, by that one's symbol. */
static Change change_in_order(const Loaded *user, Callee callee, Callee other) {
    Cause cause = change_of(REASON_ORDER, user, callee.symbol, other.provider).cause;
    if (callee.provider == user)
        cause = change_of(REASON_ORDER, other.provider, other.symbol, user).cause;
    else if (callee.provider != other.provider)
        cause = (Cause){REASON_ORDER_OF_CALLS, cause.user, cause.symbol, cause.library,
                        .other = loaded_name(callee.provider)};
    return (Change){cause, NULL};
}

/* `order` has objects that start together, at start-up or in one dlopen. */
static Change compare_orders(const Trial *trial, LoadedList today, LoadedList order) {
    bool *present = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (loaded, order)
        present[(*loaded)->position] = true;
    const size_t *was = turns_of(trial, today, present);
    EACH (loaded, trial->early)
        present[(*loaded)->position] = true;

    /* Only what has changed places with something is worth opening. */
    LoadedList moved = {0};
    for (size_t i = 0, latest = 0; i < order.len; i++) {
        size_t turn = was[order.at[i]->position];
        if ((turn != i || latest > i) && constructs(trial, order.at[i]))
            PUSH(trial->arena, &moved, order.at[i]);
        latest = turn > latest ? turn : latest;
    }
    /* For each library, of the constructors so far that get there, the one that is last today. */
    Callee *latest = NEW_ARRAY(trial->arena, Callee, trial->closure->order.len);
    for (size_t i = 0; i < moved.len; i++) {
        const Loaded *user = moved.at[i];
        Callees reached = {0};
        if (has_swapped(moved, i, was))
            reached = process_reach(trial->arena, trial->process, user, present);
        PUSH(trial->arena, &reached, (Callee){.provider = user});
        EACH (callee, reached) {
            Callee *other = &latest[callee->provider->position];
            if (other->provider && was[other->provider->position] > was[user->position])
                return change_in_order(user, *callee, *other);
            if (present[callee->provider->position])
                *other = (Callee){user, .symbol = callee->symbol};
        }
    }
    return (Change){0};
}

/* Of what a dlopen would start, those that are loaded at start-up today. */
static bool starts_later(const Trial *trial, const Loaded *loaded) {
    return !trial_is_early(trial, loaded) &&
           loaded->position < closure_at_start(trial->closure).len;
}

static bool may_reorder(const Trial *trial, const LateLoad *load) {
    size_t constructors = 0;
    bool concerned = false;
    EACH (loaded, load->brought)
        concerned = concerned || trial_member(trial, *loaded)->concerned;
    EACH (loaded, load->brought)
        constructors += concerned && starts_later(trial, *loaded) && constructs(trial, *loaded);
    return constructors > 1;
}

static Change compare_all(const Trial *trial, Ordering *ordering, bool at_start_up,
                          LateLoads loads) {
    LoadedList today = ordering((Graph){trial, closure_at_start(trial->closure), true});
    Change change = {0};
    if (at_start_up)
        change = compare_orders(trial, today, ordering((Graph){trial, trial->early, false}));
    for (size_t i = 0; i < loads.len && !change.cause.reason; i++) {
        LoadedList sorted = ordering((Graph){trial, loads.at[i]->tree, false}), order = {0};
        EACH (loaded, sorted)
            if (starts_later(trial, *loaded))
                PUSH(trial->arena, &order, *loaded);
        change = compare_orders(trial, today, order);
    }
    return change;
}

/* What is linked against an older glibc may run on either kind. */
static bool may_run_on_older_glibc(const Process *process) {
    Symbol since_2_35 = symbol_named("_dl_find_object", 0);
    EACH (runtime, process->runtimes)
        if (runtime_is_libc(*runtime))
            return !process->closure->search.platform->musl &&
                   !symbol_find_default(loaded_symbols(*runtime), &since_2_35);
    return !process->closure->search.platform->musl;
}

Change pass_constructor_order(Trial *trial, const Doubts *doubts) {
    (void)doubts;
    /* The others keep their order, and the runtimes' constructors do not count. */
    bool any = false;
    EACH (library, trial->concerned)
        any = any || (trial_is_early(trial, *library) && !runtime_is_any(*library));
    LateLoads loads = {0};
    EACH (load, trial->loads)
        if (may_reorder(trial, *load))
            PUSH(trial->arena, &loads, *load);
    if (!any && !loads.len)
        return (Change){0};
    Change change = compare_all(trial, order_depth_first, any, loads);
    return !change.cause.reason && may_run_on_older_glibc(trial->process)
               ? compare_all(trial, order_by_moving, any, loads)
               : change;
}
