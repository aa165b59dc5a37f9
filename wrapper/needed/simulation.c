#include "needed/simulation.h"

#include "loader/loader.h"

Change change_of(Reason reason, const Loaded *user, const char *symbol, const Loaded *missed) {
    return (Change){{reason, loaded_name(user), symbol, .library = loaded_name(missed)}, missed};
}

Member *simulation_member(const SimulatedProcess *sim, const Loaded *loaded) {
    return &sim->members[loaded->position];
}

bool simulation_is_early(const SimulatedProcess *sim, const Loaded *loaded) {
    return simulation_member(sim, loaded)->rank != SIZE_MAX;
}

bool simulation_is_in_question(const SimulatedProcess *sim, const LateLoad *load) {
    return load->user->position == sim->file->position && !load->noted;
}

bool simulation_is_at_start(const SimulatedProcess *sim, const LateLoad *load) {
    return load->verdict->fate == FATE_AT_START &&
           (simulation_is_early(sim, load->user) || simulation_member(sim, load->user)->at_start);
}

bool simulation_is_unloaded(const SimulatedProcess *sim, const Loaded *loaded) {
    return !simulation_is_early(sim, loaded) && !simulation_member(sim, loaded)->loads;
}

Loaded *simulation_need(const SimulatedProcess *sim, const Loaded *user, size_t entry) {
    const Verdict *verdicts = simulation_member(sim, user)->verdicts;
    return verdicts && verdicts[entry].fate != FATE_KEPT ? NULL : user->needs.at[entry];
}

bool simulation_leads_to(const SimulatedProcess *sim, const Loaded *user, const Loaded *library) {
    Member *member = simulation_member(sim, user);
    if (member->leads_to)
        return member->leads_to[library->position];
    member->leads_to = NEW_ARRAY(sim->arena, bool, sim->closure->order.len);
    LoadedList tree = {0};
    for (size_t next = 0;; user = tree.at[next++]) {
        for (size_t i = 0; i < user->needs.len; i++) {
            Loaded *need = simulation_need(sim, user, i);
            if (need && !member->leads_to[need->position]) {
                member->leads_to[need->position] = true;
                PUSH(sim->arena, &tree, need);
            }
        }
        if (next == tree.len)
            return member->leads_to[library->position];
    }
}

static void note_misplaced(SimulatedProcess *sim, const Loaded *requester, const Loaded *library) {
    if (!sim->misplaced.cause.reason && simulation_member(sim, library)->concerned)
        sim->misplaced = change_of(REASON_PLACE, requester, NULL, library);
}

/*
 * Where the loader searches depends only on the chain of files that led to a library. `parent` is
 * the file whose DT_RPATH the library's own dependencies inherit.
 */
static void arrive(SimulatedProcess *sim, Loaded *library, const char *name, Loaded *requester,
                   Loaded *parent) {
    Member *member = simulation_member(sim, library);
    Found found = library->found;
    if (library != sim->closure->interpreter && library->parent &&
        !places_are_alike(sim->arena, sim->closure, library, requester, name, &found))
        note_misplaced(sim, requester, library);

    member->moved = library;
    if (parent != library->parent || !text_equal(found.path, library->found.path)) {
        member->moved = NEW(sim->arena, Loaded);
        *member->moved = *library;
        member->moved->parent = parent;
        member->moved->found = found;
        member->moved->dirs = NULL;
    }
}

/* A name that is not the library's SONAME is searched for, the first time that it is asked for. */
static bool is_new_alias(SimulatedProcess *sim, const Loaded *library, const char *name) {
    const Binary *binary = library->found.binary;
    return binary && simulation_member(sim, library)->concerned &&
           library != sim->closure->interpreter && !text_equal(name, binary->soname) &&
           (sim->supposing ? !map_has(&sim->aliases, name)
                           : map_add(sim->arena, &sim->aliases, name, NULL));
}

/* Breadth first, as in closure.c. A filtee goes before its filter, and is looked at next. */
static void walk_from(SimulatedProcess *sim, LoadedList *order, size_t next) {
    for (; next < order->len; next++) {
        Loaded *user = order->at[next];
        Loaded *requester = simulation_member(sim, user)->moved;
        for (size_t i = 0; i < user->needs.len; i++) {
            Loaded *library = simulation_need(sim, user, i);
            const Dependency *dependency = &user->found.binary->dependencies.at[i];
            bool alias = library && is_new_alias(sim, library, dependency->name);
            if (!library || !visited_add(&sim->process->walked, library)) {
                if (alias && !places_are_alike(sim->arena, sim->closure, library, requester,
                                               dependency->name, &(Found){0}))
                    note_misplaced(sim, user, library);
                continue;
            }
            if (!simulation_is_early(sim, library))
                arrive(sim, library, dependency->name, requester, requester);
            PUSH(sim->arena, order, library);
            if (dependency->kind != DEPENDENCY_NEEDED && user->parent) {
                for (size_t j = order->len - 1; j > next; j--)
                    order->at[j] = order->at[j - 1];
                order->at[next--] = library;
                break;
            }
        }
    }
}

static void load_root(SimulatedProcess *sim, Loaded *root) {
    if (!visited_add(&sim->process->walked, root))
        return;
    simulation_member(sim, root)->moved = root;
    PUSH(sim->arena, &sim->early, root);
    walk_from(sim, &sim->early, sim->early.len - 1);
}

/*
 * dlopen searches its caller's run path, and then forgets the caller. What the library itself needs
 * is sought in the program's RPATH, but not in that of a library that opened it.
 */
static void open_library(SimulatedProcess *sim, LateLoad *load) {
    Loaded *library = load->library;
    Loaded *first = sim->closure->order.at[0];
    if (!simulation_is_early(sim, library))
        arrive(sim, library, load->name, load->user,
               first->found.binary->kind == BINARY_PROGRAM ? first : NULL);
    sim->process->walked.round++;
    visited_add(&sim->process->walked, library);
    PUSH(sim->arena, &load->tree, library);
    walk_from(sim, &load->tree, 0);
    EACH (loaded, load->tree) {
        simulation_member(sim, *loaded)->tree_of = load;
        simulation_member(sim, *loaded)->rank_in_tree = (size_t)(loaded - load->tree.at);
        if (!simulation_is_early(sim, *loaded))
            PUSH(sim->arena, &load->brought, *loaded);
    }
}

const LateLoad *simulation_open(SimulatedProcess *sim, const Loaded *user, Loaded *library,
                                const char *name) {
    LateLoad *load = NEW(sim->arena, LateLoad);
    *load = (LateLoad){simulation_member(sim, user)->moved, library, .name = name};
    Change misplaced = sim->misplaced;
    sim->supposing = sim->has_supposed = true;
    open_library(sim, load);
    load->misplaced = sim->misplaced.cause.reason;
    sim->misplaced = misplaced;
    sim->supposing = false;
    return load;
}

typedef VEC(LateLoad *) LoadQueue;

static void queue_deferred(SimulatedProcess *sim, const Loaded *user, LoadQueue *queue) {
    const Member *member = simulation_member(sim, user);
    for (size_t i = 0; member->verdicts && i < user->needs.len; i++) {
        const Verdict *verdict = &member->verdicts[i];
        if (!verdict_is_deferred(verdict) || !user->needs.at[i])
            continue;
        LateLoad *load = NEW(sim->arena, LateLoad);
        *load = (LateLoad){member->moved, user->needs.at[i], verdict->library, .verdict = verdict};
        PUSH(sim->arena, queue, load);
    }
    static const Verdict at_call = {.fate = FATE_AT_CALL}, at_start = {.fate = FATE_AT_START};
    for (size_t i = 0; i < user->deferred.len; i++) {
        const DlopenEntry *note = &user->found.binary->dlopen.entries.at[i];
        if (!user->deferred.at[i])
            continue;
        LateLoad *load = NEW(sim->arena, LateLoad);
        *load = (LateLoad){member->moved, user->deferred.at[i], note->sonames.at[0],
                           note->at_start ? &at_start : &at_call, .noted = true};
        PUSH(sim->arena, queue, load);
    }
}

static const char *condition_of(const Verdict *verdict) {
    return verdict->rule ? verdict->rule->defer.condition : NULL;
}

/* Of a file's libraries that load at start, one that another needs is opened before that other. */
static void leave_out_opened(SimulatedProcess *sim, LateLoad *load) {
    const Verdict *verdicts = simulation_member(sim, load->user)->verdicts;
    if (load->noted || load->verdict->fate != FATE_AT_START)
        return;
    for (size_t i = 0; i < load->user->needs.len; i++) {
        const Loaded *first = load->user->needs.at[i];
        const char *condition = condition_of(&verdicts[i]);
        if (verdicts[i].fate != FATE_AT_START || !first ||
            late_load_rank(sim, load, first) == SIZE_MAX || first == load->library ||
            (condition && !text_equal(condition, condition_of(load->verdict))) ||
            process_leads_to(sim->process, first, load->library))
            continue;
        size_t kept = 0;
        EACH (loaded, load->brought)
            if (*loaded != first && !simulation_leads_to(sim, first, *loaded))
                load->brought.at[kept++] = *loaded;
        load->brought.len = kept;
    }
}

bool late_load_brings(const LateLoad *load, const Loaded *loaded) {
    for (size_t i = 0; load && i < load->brought.len; i++)
        if (load->brought.at[i] == loaded)
            return true;
    return false;
}

static void load_deferred(SimulatedProcess *sim, LoadQueue queue) {
    for (size_t next = 0; next < queue.len; next++) {
        LateLoad *load = queue.at[next];
        bool at_start = simulation_is_at_start(sim, load);
        open_library(sim, load);
        leave_out_opened(sim, load);
        PUSH(sim->arena, &sim->loads, load);
        PUSH(sim->arena, &simulation_member(sim, load->library)->opened_by, load);
        PUSH(sim->arena, &simulation_member(sim, load->user)->opens, load);
        EACH (loaded, load->brought) {
            simulation_member(sim, *loaded)->at_start |= at_start;
            if (!simulation_member(sim, *loaded)->loads++)
                queue_deferred(sim, *loaded, &queue);
        }
    }
}

/*
 * Only these libraries can be unloaded, move in the lookup order, or be loaded through another
 * file.
 */
static void find_concerned(SimulatedProcess *sim) {
    const Verdict *verdicts = simulation_member(sim, sim->file)->verdicts;
    LoadedList leaving = {0}, unguarded = {0};
    for (size_t i = 0; i < sim->file->needs.len; i++) {
        Loaded *library = sim->file->needs.at[i];
        if (library && verdicts[i].fate != FATE_KEPT)
            PUSH(sim->arena, &leaving, library);
        if (library && (verdicts[i].forced || verdict_is_deferred(&verdicts[i])))
            PUSH(sim->arena, &unguarded, library);
    }
    sim->concerned = process_tree(sim->arena, sim->process, leaving, (LoadedList){0});
    EACH (loaded, sim->concerned)
        simulation_member(sim, *loaded)->concerned = true;
    LoadedList guarded = process_tree(sim->arena, sim->process, leaving, unguarded);
    EACH (loaded, guarded)
        simulation_member(sim, *loaded)->guarded = true;
}

SimulatedProcess *simulation_load(Arena *arena, Process *process, const Loaded *file,
                                  const Verdict *verdicts, const Map *decided) {
    const Closure *closure = process->closure;
    SimulatedProcess *sim = NEW(arena, SimulatedProcess);
    *sim = (SimulatedProcess){arena,
                              process,
                              closure,
                              .file = file,
                              .decided = decided,
                              .members = NEW_ARRAY(arena, Member, closure->order.len)};
    EACH (loaded, closure->order) {
        const Binary *binary = (*loaded)->found.binary;
        const Verdicts *known =
            decided && binary ? map_get(decided, binary_key(arena, binary)) : NULL;
        *simulation_member(sim, *loaded) = (Member){*loaded == file ? verdicts
                                                    : known         ? known->at
                                                                    : NULL,
                                                    .rank = SIZE_MAX};
    }
    find_concerned(sim);

    process->walked.round++;
    EACH (root, process->roots)
        load_root(sim, *root);
    LoadQueue queue = {0};
    EACH (loaded, sim->early)
        queue_deferred(sim, *loaded, &queue);
    /* "gcc -shared f.c -lcudart" may need no libc, but a process that loads it, or calls dlopen,
     * has it. */
    EACH (runtime, process->runtimes)
        if (runtime_is_libc(*runtime) &&
            (queue.len || closure->order.at[0]->found.binary->kind == BINARY_LIBRARY))
            load_root(sim, *runtime);
    for (size_t i = 0; i < sim->early.len; i++)
        simulation_member(sim, sim->early.at[i])->rank = i;
    load_deferred(sim, queue);
    return sim;
}

/* In another process, an import that has no stub may happen to bind to the same library. */
static bool has_stub(const LateLoad *load, const Symbol *reference) {
    EACH (import, load->verdict->taken)
        if ((*import)->hash == reference->hash && text_equal((*import)->name, reference->name))
            return true;
    return load->noted;
}

const LateLoad *simulation_stub(const SimulatedProcess *sim, const Loaded *user,
                                const Symbol *reference, const Loaded *provider) {
    if (provider && symbol_is_import(reference))
        EACH (load, simulation_member(sim, provider)->opened_by)
            if ((*load)->user->position == user->position && has_stub(*load, reference))
                return *load;
    return NULL;
}

static void add_brought(const SimulatedProcess *sim, const LateLoad *load, LoadedList *list) {
    EACH (loaded, load->brought)
        if (visited_add(&sim->process->walked, *loaded))
            PUSH(sim->arena, list, *loaded);
}

LoadedList simulation_started_by(const SimulatedProcess *sim, const LateLoad *load) {
    LoadedList started = {0};
    sim->process->walked.round++;
    add_brought(sim, load, &started);
    for (size_t next = 0; next < started.len; next++) {
        LateLoads opens = simulation_member(sim, started.at[next])->opens;
        EACH (inner, opens)
            if ((*inner)->verdict->fate == FATE_AT_START)
                add_brought(sim, *inner, &started);
    }
    return started;
}

size_t late_load_rank(const SimulatedProcess *sim, const LateLoad *load, const Loaded *loaded) {
    const Member *member = simulation_member(sim, loaded);
    if (!member->tree_of || member->tree_of == load)
        return member->tree_of ? member->rank_in_tree : SIZE_MAX;
    for (size_t i = 0; load && i < load->tree.len; i++)
        if (load->tree.at[i] == loaded)
            return i;
    return SIZE_MAX;
}

static size_t rank_in_scope(const SimulatedProcess *sim, const LateLoad *load,
                            const Loaded *loaded) {
    if (simulation_is_early(sim, loaded))
        return simulation_member(sim, loaded)->rank;
    size_t rank = late_load_rank(sim, load, loaded);
    return rank == SIZE_MAX ? rank : sim->early.len + rank;
}

bool simulation_can_see(const SimulatedProcess *sim, const LateLoad *load, const Loaded *loaded) {
    return rank_in_scope(sim, load, loaded) != SIZE_MAX;
}

Binding simulation_resolve(const SimulatedProcess *sim, const LateLoad *load, const Loaded *user,
                           const Symbol *reference) {
    if (binding_is_symbolic(sim->closure, user, reference))
        return (Binding){user, reference};
    Binding first = {0};
    size_t least = SIZE_MAX;
    LoadedList candidates = binding_candidates(sim->closure, reference);
    EACH (loaded, candidates) {
        const Symbol *definition = binding_definition_in(sim->closure, *loaded, reference);
        size_t rank = definition ? rank_in_scope(sim, load, *loaded) : SIZE_MAX;
        if (rank < least && binding_is_in_scope(user, reference, *loaded)) {
            first = (Binding){*loaded, definition};
            least = rank;
        }
    }
    return first;
}

/* From an object that dlopen has loaded, RTLD_NEXT looks only in the tree that was opened. */
Binding simulation_look_up(const SimulatedProcess *sim, const LateLoad *load, const Loaded *after,
                           const Symbol *name) {
    bool in_tree = after && !simulation_is_early(sim, after);
    size_t passed = !after    ? 0
                    : in_tree ? late_load_rank(sim, load, after)
                              : simulation_member(sim, after)->rank;
    Binding first = {0};
    size_t least = SIZE_MAX;
    LoadedList candidates = binding_candidates(sim->closure, name);
    EACH (loaded, candidates) {
        const Symbol *definition = symbol_find_default(loaded_symbols(*loaded), name);
        if (!definition || (*loaded)->auditing)
            continue;
        size_t rank =
            in_tree ? late_load_rank(sim, load, *loaded) : rank_in_scope(sim, load, *loaded);
        if (rank < least && (!after || rank > passed)) {
            first = (Binding){*loaded, definition};
            least = rank;
        }
    }
    return first;
}

Binding simulation_look_up_in_main(const SimulatedProcess *sim, const Symbol *name) {
    Binding binding = simulation_look_up(sim, NULL, NULL, name);
    EACH (load, sim->loads)
        if (!binding.provider && simulation_is_at_start(sim, *load))
            binding = simulation_look_up(sim, *load, NULL, name);
    return binding;
}
