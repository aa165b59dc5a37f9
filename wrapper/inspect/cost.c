#include "inspect/loads.h"
#include "loader/loader.h"
#include "needed/needed.h"
#include "packages/owners.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Rules *rules;
    Cost *cost;
    Process *process;
    size_t *entries; /* for each position, how many entries lead to it, and one if it needs none */
} CostBuilder;

static size_t *count_entries(Arena *arena, const Process *process) {
    size_t *entries = NEW_ARRAY(arena, size_t, process->closure->order.len);
    EACH (user, process->closure->order)
        EACH (need, (*user)->needs)
            if (*need)
                entries[(*need)->position]++;
    EACH (root, process->roots)
        entries[(*root)->position]++;
    /* A process that loads a library, or calls dlopen, has libc. */
    EACH (runtime, process->runtimes)
        entries[(*runtime)->position] +=
            runtime_is_libc(*runtime) &&
            process->closure->subject->found.binary->kind == BINARY_LIBRARY;
    return entries;
}

static void change_counts(const CostBuilder *builder, LoadedList users, size_t by) {
    EACH (user, users)
        EACH (need, (*user)->needs)
            if (*need)
                builder->entries[(*need)->position] += by;
}

/* Of the library's tree, what nothing outside it leads to once one entry for it is gone. */
static LoadedList leaving_with(Arena *scratch, const CostBuilder *builder, Loaded *library) {
    LoadedList start = {&library, 1, 1}, held = {0};
    LoadedList tree = process_tree(scratch, builder->process, start, held);
    change_counts(builder, tree, SIZE_MAX);
    EACH (loaded, tree)
        if (builder->entries[(*loaded)->position] > (*loaded == library ? 1 : 0))
            PUSH(scratch, &held, *loaded);
    change_counts(builder, tree, 1);
    return process_tree(builder->arena, builder->process, start,
                        process_tree(scratch, builder->process, held, (LoadedList){0}));
}

static void add_edges(const CostBuilder *builder, const Loaded *user) {
    Cost *cost = builder->cost;
    Arena scratch = {0};
    RuleSet set = entries_rules(&scratch, builder->rules, user);
    Verdicts verdicts = entries_decide(&scratch, builder->rules, cost->closure, user);
    bool *fixed = NEW_ARRAY(&scratch, bool, verdicts.len);
    for (size_t i = 0; i < verdicts.len; i++)
        fixed[i] = verdicts.at[i].cause.reason != REASON_USED;
    const char **not_lazy = NEW_ARRAY(&scratch, const char *, verdicts.len);
    /* What cannot be lazy may still be optional. */
    for (Timing timing = TIMING_AT_CALL; timing >= TIMING_AT_START; timing--) {
        Verdicts deferred =
            needed_decide(&scratch, &(Question){cost->closure, &set, user, DEFER_ALL_USED, fixed,
                                                .process = builder->process, .timing = timing});
        for (size_t i = 0; i < verdicts.len; i++) {
            if (deferred.at[i].fate == FATE_AT_START && !fixed[i])
                not_lazy[i] = text_format(builder->arena, "not at call: %s",
                                          verdict_sentence(&scratch, &verdicts.at[i]));
            if (deferred.at[i].deferring && !fixed[i])
                verdicts.at[i] = deferred.at[i];
            if (verdict_is_deferred(&verdicts.at[i]))
                fixed[i] = true;
        }
    }
    verdicts = verdicts_copy(builder->arena, verdicts);

    size_t *symbols = NEW_ARRAY(&scratch, size_t, cost->closure->order.len);
    EACH (reference, loaded_symbols(user)->references) {
        const Loaded *provider = binding_resolve(cost->closure, user, *reference).provider;
        if (provider && provider != user)
            symbols[provider->position]++;
    }
    for (size_t i = 0; i < verdicts.len; i++) {
        Loaded *library = user->needs.at[i];
        if (!library)
            continue;
        Edge edge = {user,
                     library,
                     i,
                     symbols[library->position],
                     leaving_with(&scratch, builder, library),
                     .verdict = verdicts.at[i],
                     .not_lazy = not_lazy[i]};
        EACH (loaded, edge.leaving)
            edge.bytes += cost->sizes[(*loaded)->position];
        PUSH(builder->arena, &cost->edges, edge);
    }
    arena_free(&scratch);
}

/*
 * Each entry can be removed while another still loads the library. That does not show that all of
 * them can.
 */
static bool can_go_together(const CostBuilder *builder, Edges edges) {
    EACH (edge, edges)
        if ((*edge)->verdict.fate == FATE_KEPT)
            return false;
    Arena scratch = {0};
    Map decided = {0};
    bool possible = true;
    for (size_t i = 0; i < edges.len && possible; i++) {
        const Edge *edge = edges.at[i];
        bool *fixed = NEW_ARRAY(&scratch, bool, edge->user->needs.len);
        for (size_t j = 0; j < edge->user->needs.len; j++)
            fixed[j] = j != edge->entry;
        RuleSet set = entries_rules(&scratch, builder->rules, edge->user);
        Verdicts *verdicts = NEW(&scratch, Verdicts);
        *verdicts = needed_decide(&scratch, &(Question){builder->cost->closure, &set, edge->user,
                                                        DEFER_ALL_USED, fixed, .decided = &decided,
                                                        .process = builder->process,
                                                        .timing = edge->verdict.timing});
        map_put(&scratch, &decided, binary_key(&scratch, edge->user->found.binary), verdicts);
        possible = verdicts->at[edge->entry].fate != FATE_KEPT;
    }
    arena_free(&scratch);
    return possible;
}

static int compare_shared(const void *a, const void *b) {
    const SharedLibrary *first = a;
    const SharedLibrary *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return strcmp(first->library->name, second->library->name);
}

static void add_shared(const CostBuilder *builder) {
    Cost *cost = builder->cost;
    Edges *edges = NEW_ARRAY(builder->arena, Edges, cost->closure->order.len);
    EACH (edge, cost->edges)
        if (!edge->leaving.len && edge->library != cost->closure->interpreter)
            PUSH(builder->arena, &edges[edge->library->position], edge);
    EACH (library, cost->closure->order) {
        size_t at = (*library)->position;
        if (edges[at].len > 1)
            PUSH(builder->arena, &cost->shared,
                 (SharedLibrary){*library, cost->sizes[at], edges[at],
                                 can_go_together(builder, edges[at])});
    }
    if (cost->shared.len > 1)
        qsort(cost->shared.at, cost->shared.len, sizeof *cost->shared.at, compare_shared);
}

static int compare_edges(const void *a, const void *b) {
    const Edge *first = a;
    const Edge *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    if (first->user != second->user)
        return first->user->position < second->user->position ? -1 : 1;
    return strcmp(first->verdict.library, second->verdict.library);
}

static void measure_libraries(Arena *arena, Cost *cost) {
    Store *store = &cost->closure->search.loader->store;
    Owners owners = {arena, .sysroot = store->sysroot};
    cost->sizes = NEW_ARRAY(arena, uint64_t, cost->closure->order.len);
    cost->packages = NEW_ARRAY(arena, const char *, cost->closure->order.len);
    EACH (entry, cost->closure->order) {
        const Loaded *loaded = *entry;
        cost->sizes[loaded->position] = loaded->found.binary ? loaded->found.binary->size : 0;
        cost->packages[loaded->position] = owners_name(&owners, loaded->found.path);
    }
    strings_append(arena, &cost->errors, owners.errors);
}

Cost cost_of(Loader *loader, Rules *rules, const char *file) {
    Arena *arena = loader->store.arena;
    loader->store.with_symbols = true;
    Cost *cost = NEW(arena, Cost);
    cost->file = file;
    const Binary *binary = store_named(&loader->store, file, &cost->errors);
    if (!binary || !binary_is_dynamic(binary))
        return *cost;
    const Closure *closure = closure_load(arena, loader, file, binary);
    const char *problem = closure_problem(arena, closure);
    if (problem)
        PUSH(arena, &cost->errors, problem);
    if (closure->too_large)
        return *cost;
    cost->closure = closure;
    measure_libraries(arena, cost);
    Process *process = process_of(arena, closure);
    CostBuilder builder = {arena, rules, cost, process, count_entries(arena, process)};
    EACH (user, closure->order)
        if ((*user)->needs.len)
            add_edges(&builder, *user);
    if (cost->edges.len > 1)
        qsort(cost->edges.at, cost->edges.len, sizeof *cost->edges.at, compare_edges);
    add_shared(&builder);
    if (rules->matcher.error.message)
        PUSH(arena, &cost->errors, rules->matcher.error.message);
    return *cost;
}
