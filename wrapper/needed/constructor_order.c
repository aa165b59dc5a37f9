/*
 * Two constructors keep their order if one can call the other's library, or both can call a third:
 * of two codecs that register themselves there, the first may win. Destructors run in the opposite
 * order, so that covers them too.
 */
#include "loader/loader.h"
#include "needed/passes.h"
#include "needed/traits.h"

#include <string.h>

/* The objects in lookup order, with their original DT_NEEDED entries or with the simulated ones. */
typedef struct {
    const SimulatedProcess *sim;
    LoadedList objects;
    bool today;
} LoadGraph;

typedef LoadedList Ordering(LoadGraph graph);

static Loaded *need_of(LoadGraph graph, const Loaded *user, size_t entry) {
    return graph.today ? user->needs.at[entry] : simulation_need(graph.sim, user, entry);
}

static void visit(LoadGraph graph, Loaded *loaded, LoadedList *order) {
    if (!visited_add(&graph.sim->process->walked, loaded))
        return;
    for (size_t i = 0; i < loaded->needs.len; i++)
        if (need_of(graph, loaded, i) && need_of(graph, loaded, i)->position > 0)
            visit(graph, need_of(graph, loaded, i), order);
    PUSH(graph.sim->arena, order, loaded);
}

/* Depth first: musl from the program, and glibc since 2.35 from each object, the last first. */
static LoadedList order_depth_first(LoadGraph graph) {
    LoadedList order = {0};
    size_t count = graph.objects.len;
    graph.sim->process->walked.round++;
    for (size_t i = 0; i < count; i++)
        visit(graph,
              graph.objects.at[graph.sim->closure->search.platform->musl ? i : count - 1 - i],
              &order);
    return order;
}

static bool needs(LoadGraph graph, const Loaded *user, const Loaded *library) {
    for (size_t i = 0; i < user->needs.len; i++)
        if (need_of(graph, user, i) == library)
            return true;
    return false;
}

/*
 * Before 2.35, glibc moves each object behind the last object that needs it, and then runs the
 * constructors from the end of the list.
 */
static LoadedList order_by_moving(LoadGraph graph) {
    Arena *arena = graph.sim->arena;
    size_t count = graph.objects.len;
    Loaded **list = NEW_ARRAY(arena, Loaded *, count);
    size_t *moves = NEW_ARRAY(arena, size_t, graph.sim->closure->order.len);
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

/*
 * For each position in the closure, the index of that object in the order, among the chosen
 * objects.
 */
static size_t *positions_of(const SimulatedProcess *sim, LoadedList order, const bool *chosen) {
    size_t *turns = NEW_ARRAY(sim->arena, size_t, sim->closure->order.len), turn = 0;
    EACH (loaded, order)
        if (chosen[(*loaded)->position])
            turns[(*loaded)->position] = turn++;
    return turns;
}

static bool constructs(const SimulatedProcess *sim, const Loaded *loaded) {
    return loaded != sim->closure->subject && (traits_has_constructor(sim->closure, loaded) ||
                                               traits_runs_at_exit(sim->closure, loaded));
}

/* `moved` is in the new order. */
static bool has_swapped(LoadedList moved, size_t one, const size_t *was) {
    for (size_t i = 0; i < moved.len; i++)
        if ((i < one) != (was[moved.at[i]->position] < was[moved.at[one]->position]))
            return true;
    return false;
}

/*
 * `user` can call the callee. The library of `other` can call it too, through the symbol in
 * `other`.
 */
static Change change_in_order(const Loaded *user, Callee callee, Callee other) {
    Cause cause = change_of(REASON_ORDER, user, callee.symbol, other.provider).cause;
    if (callee.provider == user)
        cause = change_of(REASON_ORDER, other.provider, other.symbol, user).cause;
    else if (callee.provider != other.provider)
        cause = (Cause){REASON_ORDER_OF_CALLS, cause.user, cause.symbol, cause.library,
                        .other = loaded_name(callee.provider)};
    return (Change){cause, NULL};
}

/* `order` lists objects that are initialised together, at start-up or in one dlopen. */
static Change compare_orders(const SimulatedProcess *sim, LoadedList today, LoadedList order) {
    bool *present = NEW_ARRAY(sim->arena, bool, sim->closure->order.len);
    EACH (loaded, order)
        present[(*loaded)->position] = true;
    const size_t *was = positions_of(sim, today, present);
    EACH (loaded, sim->early)
        present[(*loaded)->position] = true;

    /* Only an object that has changed places with another has to be read. */
    LoadedList moved = {0};
    for (size_t i = 0, latest = 0; i < order.len; i++) {
        size_t turn = was[order.at[i]->position];
        if ((turn != i || latest > i) && constructs(sim, order.at[i]))
            PUSH(sim->arena, &moved, order.at[i]);
        latest = turn > latest ? turn : latest;
    }
    /*
     * For each library: of the constructors seen so far that can call it, the last in the original
     * order.
     */
    Callee *latest = NEW_ARRAY(sim->arena, Callee, sim->closure->order.len);
    for (size_t i = 0; i < moved.len; i++) {
        const Loaded *user = moved.at[i];
        Callees reached = {0};
        if (has_swapped(moved, i, was))
            reached = process_reach(sim->arena, sim->process, user, present);
        PUSH(sim->arena, &reached, (Callee){.provider = user});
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

/* Whether a dlopen would now initialise an object that was originally loaded at start-up. */
static bool starts_later(const SimulatedProcess *sim, const Loaded *loaded) {
    return !simulation_is_early(sim, loaded) &&
           loaded->position < closure_at_start(sim->closure).len;
}

static bool may_reorder(const SimulatedProcess *sim, const LateLoad *load) {
    size_t constructors = 0;
    bool concerned = false;
    EACH (loaded, load->brought)
        concerned = concerned || simulation_member(sim, *loaded)->concerned;
    EACH (loaded, load->brought)
        constructors += concerned && starts_later(sim, *loaded) && constructs(sim, *loaded);
    return constructors > 1;
}

static Change compare_all(const SimulatedProcess *sim, Ordering *ordering, bool at_start_up,
                          LateLoads loads) {
    LoadedList today = ordering((LoadGraph){sim, closure_at_start(sim->closure), true});
    Change change = {0};
    if (at_start_up)
        change = compare_orders(sim, today, ordering((LoadGraph){sim, sim->early, false}));
    for (size_t i = 0; i < loads.len && !change.cause.reason; i++) {
        LoadedList sorted = ordering((LoadGraph){sim, loads.at[i]->tree, false}), order = {0};
        EACH (loaded, sorted)
            if (starts_later(sim, *loaded))
                PUSH(sim->arena, &order, *loaded);
        change = compare_orders(sim, today, order);
    }
    return change;
}

/* A file that was linked against an older glibc may run with either sorting algorithm. */
static bool may_run_on_older_glibc(const Process *process) {
    Symbol since_2_35 = symbol_named("_dl_find_object", 0);
    EACH (runtime, process->runtimes)
        if (runtime_is_libc(*runtime))
            return !process->closure->search.platform->musl &&
                   !symbol_find_default(loaded_symbols(*runtime), &since_2_35);
    return !process->closure->search.platform->musl;
}

Change pass_constructor_order(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    /* The others keep their order, and the runtimes' constructors do not count. */
    bool any = false;
    EACH (library, sim->concerned)
        any = any || (simulation_is_early(sim, *library) && !runtime_is_any(*library));
    LateLoads loads = {0};
    EACH (load, sim->loads)
        if (may_reorder(sim, *load))
            PUSH(sim->arena, &loads, *load);
    if (!any && !loads.len)
        return (Change){0};
    Change change = compare_all(sim, order_depth_first, any, loads);
    return !change.cause.reason && may_run_on_older_glibc(sim->process)
               ? compare_all(sim, order_by_moving, any, loads)
               : change;
}
