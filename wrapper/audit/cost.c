#include "audit/cost.h"

#include "base/path.h"
#include "host/file.h"
#include "judge/unused.h"
#include "loader/deferral.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Rules *rules;
    Cost cost;
} Survey;

/* Whether a library's entry can be dropped is decided when that library is linked, with no program.
 */
static const Removal *unused_entries(const Survey *survey, const Loaded *user) {
    Arena *arena = survey->arena;
    const Closure *closure = survey->cost.closure;
    const Binary *binary = user->found.binary;
    if (user != closure->subject)
        closure = closure_load(arena, closure->search.loader, user->found.path, binary);
    RuleSet set =
        rules_select(arena, survey->rules,
                     path_clean(arena, file_absolute(arena, user->found.path)), binary->soname);
    return unused_plan(arena, closure, &set).at;
}

static void choose_remedy(const Survey *survey, Edge *edge, const Deferral *deferral,
                          const Removal *unused) {
    bool direct = edge->user == survey->cost.closure->subject;
    if (unused && unused->goes && (direct || !deferral->obstacle))
        edge->remedy = REMEDY_DROP;
    else if (deferral->obstacle)
        edge->reason = deferral->reason;
    else if (unused)
        edge->reason = unused->reason;
    else
        edge->remedy = REMEDY_DEFER;
}

static void add_edges(Survey *survey, const Loaded *user) {
    Arena *arena = survey->arena;
    Cost *cost = &survey->cost;
    const Removal *unused = NULL;
    for (size_t i = 0; i < user->needs.len; i++) {
        Edge edge = {user, user->needs.at[i], .name = user->found.binary->dependencies.at[i].name};
        if (!edge.library)
            continue;
        Arena scratch = {0};
        edge.symbols = binding_uses(&scratch, cost->closure, user, edge.library).len;
        edge.leaving = deferral_leaving(arena, cost->closure, user, i);
        arena_free(&scratch);
        EACH (library, edge.leaving)
            edge.bytes += cost->sizes[(*library)->position];
        if (edge.symbols && !edge.leaving.len) {
            edge.reason = "it is loaded without this entry too";
        } else {
            Deferral deferral = deferral_assess(arena, cost->closure, user, i, NULL);
            if (!unused && !deferral.functions.len)
                unused = unused_entries(survey, user);
            edge.only_functions = deferral.functions.len == edge.symbols;
            choose_remedy(survey, &edge, &deferral, deferral.functions.len ? NULL : &unused[i]);
        }
        PUSH(arena, &cost->edges, edge);
    }
}

static int compare_edges(const void *a, const void *b) {
    const Edge *first = a;
    const Edge *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    if (first->user != second->user)
        return first->user->position < second->user->position ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void measure_libraries(Arena *arena, Cost *cost) {
    Store *store = &cost->closure->search.loader->store;
    Owners owners = {arena, .sysroot = store->sysroot};
    cost->sizes = NEW_ARRAY(arena, uint64_t, cost->closure->order.len);
    cost->packages = NEW_ARRAY(arena, const char *, cost->closure->order.len);
    EACH (entry, cost->closure->order) {
        const Loaded *loaded = *entry;
        const char *real = loaded->found.path ? store_real_path(store, loaded->found.path) : NULL;
        struct stat status;
        if (real && stat(real, &status) == 0)
            cost->sizes[loaded->position] = (uint64_t)status.st_size;
        cost->packages[loaded->position] = owners_name(&owners, loaded->found.path);
    }
    strings_append(arena, &cost->errors, owners.errors);
}

Cost cost_of(Loader *loader, Rules *rules, const char *file) {
    Arena *arena = loader->store.arena;
    loader->store.with_symbols = true;
    Survey survey = {arena, rules, {.file = file}};
    Cost *cost = &survey.cost;
    const Binary *binary = store_binary(&loader->store, file);
    if (!binary || binary_is_unjudgeable(binary, true))
        PUSH(arena, &cost->errors,
             text_format(arena, "%s %s", file, binary ? binary->problem : "does not exist"));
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
    EACH (user, closure->order)
        add_edges(&survey, *user);
    if (cost->edges.len > 1)
        qsort(cost->edges.at, cost->edges.len, sizeof *cost->edges.at, compare_edges);
    if (rules->matcher.error.message)
        PUSH(arena, &cost->errors, rules->matcher.error.message);
    return *cost;
}
