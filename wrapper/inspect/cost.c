#include "inspect/cost.h"

#include "base/path.h"
#include "judge/unused.h"
#include "needed/deferral.h"
#include "os/file.h"
#include "packages/owners.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Rules *rules;
    Cost cost;
} Survey;

/* An entry is dropped when its own file is linked, so that file is judged alone. */
static Removals unused_entries(Arena *arena, const Survey *survey, const Loaded *user,
                               const RuleSet *set) {
    const Closure *closure = survey->cost.closure;
    const Binary *binary = user->found.binary;
    if (user != closure->subject)
        closure = closure_load(arena, closure->search.loader, user->found.path, binary);
    Removals plan = unused_plan(arena, closure, set);
    /* `drop` also takes what only discarded code refers to. */
    bool forced = false;
    Removals further = unused_candidates(arena, closure, set);
    for (size_t i = 0; i < plan.len; i++)
        if (further.at[i].goes && text_equal(plan.at[i].code, "discarded-code"))
            forced = further.at[i].forced = true;
    if (forced)
        unused_settle(arena, closure, set, further);
    return forced ? further : plan;
}

static void choose_remedy(Arena *scratch, const Survey *survey, Edge *edge, size_t entry,
                          const Removal *removal) {
    const Closure *closure = survey->cost.closure;
    if (removal->goes && edge->user == closure->subject) {
        edge->remedy = REMEDY_DROP;
        return;
    }
    if (!removal->goes && !edge->leaving.len) {
        edge->reason = "it is loaded without this entry too";
        return;
    }
    Deferral deferral = deferral_assess(scratch, closure, edge->user, entry, NULL);
    edge->only_functions = deferral.functions.len == edge->symbols;
    if (deferral.obstacle)
        edge->reason = text_copy(survey->arena, deferral.obstacle);
    else if (deferral.registrar)
        edge->reason =
            text_format(survey->arena, "a constructor calls %s, which would load it at start-up",
                        deferral.registrar);
    else if (deferral.functions.len)
        edge->remedy = edge->leaving.len ? REMEDY_DEFER : REMEDY_NONE;
    else if (removal->goes)
        edge->remedy = REMEDY_DROP;
    else
        edge->reason = text_copy(survey->arena, removal->reason);
}

static void add_edges(Survey *survey, const Loaded *user) {
    Cost *cost = &survey->cost;
    Arena scratch = {0};
    RuleSet set = rules_select(&scratch, survey->rules,
                               path_clean(&scratch, file_absolute(&scratch, user->found.path)),
                               user->found.binary->soname);
    Removals unused = unused_entries(&scratch, survey, user, &set);
    for (size_t i = 0; i < user->needs.len; i++) {
        Edge edge = {user, user->needs.at[i], .name = user->found.binary->dependencies.at[i].name};
        if (!edge.library)
            continue;
        edge.symbols = binding_uses(&scratch, cost->closure, user, edge.library).len;
        LoadedList leaving = deferral_leaving(&scratch, cost->closure, user, i);
        EACH (library, leaving) {
            PUSH(survey->arena, &edge.leaving, *library);
            edge.bytes += cost->sizes[(*library)->position];
        }
        const Rule *required =
            rules_naming(&set, RULE_BIT(RULE_REQUIRE), matcher_names(set.matcher, edge.name));
        if (required)
            edge.reason =
                text_format(survey->arena, "\"require\" at %s names it", required->origin);
        else
            choose_remedy(&scratch, survey, &edge, i, &unused.at[i]);
        PUSH(survey->arena, &cost->edges, edge);
    }
    arena_free(&scratch);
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
    EACH (user, closure->order)
        if ((*user)->needs.len)
            add_edges(&survey, *user);
    if (cost->edges.len > 1)
        qsort(cost->edges.at, cost->edges.len, sizeof *cost->edges.at, compare_edges);
    if (rules->matcher.error.message)
        PUSH(arena, &cost->errors, rules->matcher.error.message);
    return *cost;
}
