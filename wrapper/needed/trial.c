#include "needed/trial.h"

#include "loader/runtime.h"
#include "needed/places.h"

Change change_of(Reason reason, const Loaded *user, const char *symbol, const Loaded *missed) {
    return (Change){{reason, loaded_name(user), symbol, .library = loaded_name(missed)}, missed};
}

Member *trial_member(const Trial *trial, const Loaded *loaded) {
    return &trial->members[loaded->position];
}

bool trial_is_early(const Trial *trial, const Loaded *loaded) {
    return trial_member(trial, loaded)->rank != SIZE_MAX;
}

bool trial_is_in_question(const Trial *trial, const LateLoad *load) {
    return load->user->position == trial->file->position && !load->noted;
}

bool trial_is_at_start(const Trial *trial, const LateLoad *load) {
    return load->verdict->fate == FATE_AT_START &&
           (trial_is_early(trial, load->user) || trial_member(trial, load->user)->at_start);
}

bool trial_has_left(const Trial *trial, const Loaded *loaded) {
    return !trial_is_early(trial, loaded) && !trial_member(trial, loaded)->loads;
}

Loaded *trial_need(const Trial *trial, const Loaded *user, size_t entry) {
    const Verdict *verdicts = trial_member(trial, user)->verdicts;
    return verdicts && verdicts[entry].fate != FATE_STAYS ? NULL : user->needs.at[entry];
}

bool trial_leads_to(const Trial *trial, const Loaded *user, const Loaded *library) {
    Member *member = trial_member(trial, user);
    if (member->leads_to)
        return member->leads_to[library->position];
    member->leads_to = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    LoadedList tree = {0};
    for (size_t next = 0;; user = tree.at[next++]) {
        for (size_t i = 0; i < user->needs.len; i++) {
            Loaded *need = trial_need(trial, user, i);
            if (need && !member->leads_to[need->position]) {
                member->leads_to[need->position] = true;
                PUSH(trial->arena, &tree, need);
            }
        }
        if (next == tree.len)
            return member->leads_to[library->position];
    }
}

static void note_misplaced(Trial *trial, const Loaded *requester, const Loaded *library) {
    if (!trial->misplaced.cause.reason && trial_member(trial, library)->concerned)
        trial->misplaced = change_of(REASON_PLACE, requester, NULL, library);
}

/*
 * Where the loader looks depends only on the files through which it has come to a library. `parent`
 * is the one whose RPATH the library's own dependencies inherit.
 */
static void arrive(Trial *trial, Loaded *library, const char *name, Loaded *requester,
                   Loaded *parent) {
    Member *member = trial_member(trial, library);
    Found found = library->found;
    if (library != trial->closure->interpreter && library->parent &&
        !places_are_alike(trial->arena, trial->closure, library, requester, name, &found))
        note_misplaced(trial, requester, library);

    member->moved = library;
    if (parent != library->parent || !text_equal(found.path, library->found.path)) {
        member->moved = NEW(trial->arena, Loaded);
        *member->moved = *library;
        member->moved->parent = parent;
        member->moved->found = found;
        member->moved->dirs = NULL;
    }
}

/* A name that is not the library's SONAME is searched for, the first time that it is asked for. */
static bool is_new_alias(Trial *trial, const Loaded *library, const char *name) {
    const Binary *binary = library->found.binary;
    return binary && trial_member(trial, library)->concerned &&
           library != trial->closure->interpreter && !text_equal(name, binary->soname) &&
           (trial->supposing ? !map_has(&trial->aliases, name)
                             : map_add(trial->arena, &trial->aliases, name, NULL));
}

/* Breadth first, as in closure.c. A filtee goes before its filter, and is looked at next. */
static void walk_from(Trial *trial, LoadedList *order, size_t next) {
    for (; next < order->len; next++) {
        Loaded *user = order->at[next];
        Loaded *requester = trial_member(trial, user)->moved;
        for (size_t i = 0; i < user->needs.len; i++) {
            Loaded *library = trial_need(trial, user, i);
            const Dependency *dependency = &user->found.binary->dependencies.at[i];
            bool alias = library && is_new_alias(trial, library, dependency->name);
            if (!library || !visited_add(&trial->process->walked, library)) {
                if (alias && !places_are_alike(trial->arena, trial->closure, library, requester,
                                               dependency->name, &(Found){0}))
                    note_misplaced(trial, user, library);
                continue;
            }
            if (!trial_is_early(trial, library))
                arrive(trial, library, dependency->name, requester, requester);
            PUSH(trial->arena, order, library);
            if (dependency->kind != DEPENDENCY_NEEDED && user->parent) {
                for (size_t j = order->len - 1; j > next; j--)
                    order->at[j] = order->at[j - 1];
                order->at[next--] = library;
                break;
            }
        }
    }
}

static void load_root(Trial *trial, Loaded *root) {
    if (!visited_add(&trial->process->walked, root))
        return;
    trial_member(trial, root)->moved = root;
    PUSH(trial->arena, &trial->early, root);
    walk_from(trial, &trial->early, trial->early.len - 1);
}

/*
 * dlopen searches its caller's run path, and then forgets the caller. What the library itself needs
 * is sought in the program's RPATH, but not in that of a library that opened it.
 */
static void open_library(Trial *trial, LateLoad *load) {
    Loaded *library = load->library;
    Loaded *first = trial->closure->order.at[0];
    if (!trial_is_early(trial, library))
        arrive(trial, library, load->name, load->user,
               first->found.binary->kind == BINARY_PROGRAM ? first : NULL);
    trial->process->walked.round++;
    visited_add(&trial->process->walked, library);
    PUSH(trial->arena, &load->tree, library);
    walk_from(trial, &load->tree, 0);
    EACH (loaded, load->tree) {
        trial_member(trial, *loaded)->tree_of = load;
        trial_member(trial, *loaded)->rank_in_tree = (size_t)(loaded - load->tree.at);
        if (!trial_is_early(trial, *loaded))
            PUSH(trial->arena, &load->brought, *loaded);
    }
}

const LateLoad *trial_open(Trial *trial, const Loaded *user, Loaded *library, const char *name) {
    LateLoad *load = NEW(trial->arena, LateLoad);
    *load = (LateLoad){trial_member(trial, user)->moved, library, .name = name};
    Change misplaced = trial->misplaced;
    trial->supposing = trial->has_supposed = true;
    open_library(trial, load);
    load->misplaced = trial->misplaced.cause.reason;
    trial->misplaced = misplaced;
    trial->supposing = false;
    return load;
}

typedef VEC(LateLoad *) Queue;

static void queue_deferred(Trial *trial, const Loaded *user, Queue *queue) {
    const Member *member = trial_member(trial, user);
    for (size_t i = 0; member->verdicts && i < user->needs.len; i++) {
        const Verdict *verdict = &member->verdicts[i];
        if (!verdict_is_deferred(verdict) || !user->needs.at[i])
            continue;
        LateLoad *load = NEW(trial->arena, LateLoad);
        *load = (LateLoad){member->moved, user->needs.at[i], verdict->library, .verdict = verdict};
        PUSH(trial->arena, queue, load);
    }
    static const Verdict at_call = {.fate = FATE_AT_CALL}, at_start = {.fate = FATE_AT_START};
    for (size_t i = 0; i < user->deferred.len; i++) {
        const DlopenEntry *note = &user->found.binary->dlopen.entries.at[i];
        if (!user->deferred.at[i])
            continue;
        LateLoad *load = NEW(trial->arena, LateLoad);
        *load = (LateLoad){member->moved, user->deferred.at[i], note->sonames.at[0],
                           note->at_start ? &at_start : &at_call, .noted = true};
        PUSH(trial->arena, queue, load);
    }
}

static const char *condition_of(const Verdict *verdict) {
    return verdict->rule ? verdict->rule->defer.condition : NULL;
}

/* Of a file's libraries that load at start, one that another needs is opened before that other. */
static void leave_out_opened(Trial *trial, LateLoad *load) {
    const Verdict *verdicts = trial_member(trial, load->user)->verdicts;
    if (load->noted || load->verdict->fate != FATE_AT_START)
        return;
    for (size_t i = 0; i < load->user->needs.len; i++) {
        const Loaded *first = load->user->needs.at[i];
        const char *condition = condition_of(&verdicts[i]);
        if (verdicts[i].fate != FATE_AT_START || !first ||
            late_load_rank(trial, load, first) == SIZE_MAX || first == load->library ||
            (condition && !text_equal(condition, condition_of(load->verdict))) ||
            process_leads_to(trial->process, first, load->library))
            continue;
        size_t kept = 0;
        EACH (loaded, load->brought)
            if (*loaded != first && !trial_leads_to(trial, first, *loaded))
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

static void load_deferred(Trial *trial, Queue queue) {
    for (size_t next = 0; next < queue.len; next++) {
        LateLoad *load = queue.at[next];
        bool at_start = trial_is_at_start(trial, load);
        open_library(trial, load);
        leave_out_opened(trial, load);
        PUSH(trial->arena, &trial->loads, load);
        PUSH(trial->arena, &trial_member(trial, load->library)->opened_by, load);
        PUSH(trial->arena, &trial_member(trial, load->user)->opens, load);
        EACH (loaded, load->brought) {
            trial_member(trial, *loaded)->at_start |= at_start;
            if (!trial_member(trial, *loaded)->loads++)
                queue_deferred(trial, *loaded, &queue);
        }
    }
}

/* No other library can go, fall behind another, or be reached in a new way. */
static void find_concerned(Trial *trial) {
    const Verdict *verdicts = trial_member(trial, trial->file)->verdicts;
    LoadedList leaving = {0}, unguarded = {0};
    for (size_t i = 0; i < trial->file->needs.len; i++) {
        Loaded *library = trial->file->needs.at[i];
        if (library && verdicts[i].fate != FATE_STAYS)
            PUSH(trial->arena, &leaving, library);
        if (library && (verdicts[i].forced || verdict_is_deferred(&verdicts[i])))
            PUSH(trial->arena, &unguarded, library);
    }
    trial->concerned = process_tree(trial->arena, trial->process, leaving, (LoadedList){0});
    EACH (loaded, trial->concerned)
        trial_member(trial, *loaded)->concerned = true;
    LoadedList guarded = process_tree(trial->arena, trial->process, leaving, unguarded);
    EACH (loaded, guarded)
        trial_member(trial, *loaded)->guarded = true;
}

Trial *trial_load(Arena *arena, Process *process, const Loaded *file, const Verdict *verdicts,
                  const Map *decided) {
    const Closure *closure = process->closure;
    Trial *trial = NEW(arena, Trial);
    *trial = (Trial){arena,
                     process,
                     closure,
                     .file = file,
                     .decided = decided,
                     .members = NEW_ARRAY(arena, Member, closure->order.len)};
    EACH (loaded, closure->order) {
        const Binary *binary = (*loaded)->found.binary;
        const Verdicts *known =
            decided && binary ? map_get(decided, binary_key(arena, binary)) : NULL;
        *trial_member(trial, *loaded) = (Member){*loaded == file ? verdicts
                                                 : known         ? known->at
                                                                 : NULL,
                                                 .rank = SIZE_MAX};
    }
    find_concerned(trial);

    process->walked.round++;
    EACH (root, process->roots)
        load_root(trial, *root);
    Queue queue = {0};
    EACH (loaded, trial->early)
        queue_deferred(trial, *loaded, &queue);
    /* "gcc -shared f.c -lcudart" may need no libc, but a process that loads it, or calls dlopen,
     * has it. */
    EACH (runtime, process->runtimes)
        if (runtime_is_libc(*runtime) &&
            (queue.len || closure->order.at[0]->found.binary->kind == BINARY_LIBRARY))
            load_root(trial, *runtime);
    for (size_t i = 0; i < trial->early.len; i++)
        trial_member(trial, trial->early.at[i])->rank = i;
    load_deferred(trial, queue);
    return trial;
}

/* In another process, an import that has no stub may happen to bind to the same library. */
static bool has_stub(const LateLoad *load, const Symbol *reference) {
    EACH (import, load->verdict->taken)
        if ((*import)->hash == reference->hash && text_equal((*import)->name, reference->name))
            return true;
    return load->noted;
}

const LateLoad *trial_stub(const Trial *trial, const Loaded *user, const Symbol *reference,
                           const Loaded *provider) {
    if (provider && symbol_is_import(reference))
        EACH (load, trial_member(trial, provider)->opened_by)
            if ((*load)->user->position == user->position && has_stub(*load, reference))
                return *load;
    return NULL;
}

static void add_brought(const Trial *trial, const LateLoad *load, LoadedList *list) {
    EACH (loaded, load->brought)
        if (visited_add(&trial->process->walked, *loaded))
            PUSH(trial->arena, list, *loaded);
}

LoadedList trial_started_by(const Trial *trial, const LateLoad *load) {
    LoadedList started = {0};
    trial->process->walked.round++;
    add_brought(trial, load, &started);
    for (size_t next = 0; next < started.len; next++) {
        LateLoads opens = trial_member(trial, started.at[next])->opens;
        EACH (inner, opens)
            if ((*inner)->verdict->fate == FATE_AT_START)
                add_brought(trial, *inner, &started);
    }
    return started;
}

size_t late_load_rank(const Trial *trial, const LateLoad *load, const Loaded *loaded) {
    const Member *member = trial_member(trial, loaded);
    if (!member->tree_of || member->tree_of == load)
        return member->tree_of ? member->rank_in_tree : SIZE_MAX;
    for (size_t i = 0; load && i < load->tree.len; i++)
        if (load->tree.at[i] == loaded)
            return i;
    return SIZE_MAX;
}

static size_t rank_in_scope(const Trial *trial, const LateLoad *load, const Loaded *loaded) {
    if (trial_is_early(trial, loaded))
        return trial_member(trial, loaded)->rank;
    size_t rank = late_load_rank(trial, load, loaded);
    return rank == SIZE_MAX ? rank : trial->early.len + rank;
}

bool trial_can_see(const Trial *trial, const LateLoad *load, const Loaded *loaded) {
    return rank_in_scope(trial, load, loaded) != SIZE_MAX;
}

Binding trial_resolve(const Trial *trial, const LateLoad *load, const Loaded *user,
                      const Symbol *reference) {
    if (binding_is_symbolic(trial->closure, user, reference))
        return (Binding){user, reference};
    Binding first = {0};
    size_t least = SIZE_MAX;
    LoadedList candidates = binding_candidates(trial->closure, reference);
    EACH (loaded, candidates) {
        const Symbol *definition = binding_definition_in(trial->closure, *loaded, reference);
        size_t rank = definition ? rank_in_scope(trial, load, *loaded) : SIZE_MAX;
        if (rank < least && binding_is_in_scope(user, reference, *loaded)) {
            first = (Binding){*loaded, definition};
            least = rank;
        }
    }
    return first;
}

/* From an object that dlopen has loaded, RTLD_NEXT looks only in the tree that was opened. */
Binding trial_look_up(const Trial *trial, const LateLoad *load, const Loaded *after,
                      const Symbol *name) {
    bool in_tree = after && !trial_is_early(trial, after);
    size_t passed = !after    ? 0
                    : in_tree ? late_load_rank(trial, load, after)
                              : trial_member(trial, after)->rank;
    Binding first = {0};
    size_t least = SIZE_MAX;
    LoadedList candidates = binding_candidates(trial->closure, name);
    EACH (loaded, candidates) {
        const Symbol *definition = symbol_find_default(loaded_symbols(*loaded), name);
        if (!definition || (*loaded)->auditing)
            continue;
        size_t rank =
            in_tree ? late_load_rank(trial, load, *loaded) : rank_in_scope(trial, load, *loaded);
        if (rank < least && (!after || rank > passed)) {
            first = (Binding){*loaded, definition};
            least = rank;
        }
    }
    return first;
}

Binding trial_look_up_in_main(const Trial *trial, const Symbol *name) {
    Binding binding = trial_look_up(trial, NULL, NULL, name);
    EACH (load, trial->loads)
        if (!binding.provider && trial_is_at_start(trial, *load))
            binding = trial_look_up(trial, *load, NULL, name);
    return binding;
}
