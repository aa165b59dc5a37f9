/* What a process with a deferred library loads, in which order, and from where. */
#include "loader/runtime.h"
#include "needed/deferral_trial.h"

static bool searches_all(SearchDirs dirs, SearchDirs wanted) {
    size_t matched = 0;
    EACH (dir, dirs)
        matched += matched < wanted.len && text_equal(dir->dir, wanted.at[matched].dir);
    return matched == wanted.len;
}

/* Before installation a run path may lead nowhere yet, so the directories have to tell. */
static bool is_found_alike(const Trial *trial, const Loaded *library, Loaded *requester,
                           const char *name) {
    const Search *search = &trial->closure->search;
    const Binary *was = search_at_run_time(search, library->parent, library->name).binary;
    const Binary *now = search_at_run_time(search, requester, name).binary;
    if (now == library->found.binary && (was == now || !was))
        return true;
    const LinkerView *linker = search->loader->linker;
    return was == now &&
           ((linker && map_has(&linker->on_system, name)) ||
            searches_all(search_dirs(search, requester), search_dirs(search, library->parent)));
}

static bool has_same_ancestors(const Loaded *a, const Loaded *b) {
    for (; a && b && a->position == b->position; a = a->parent)
        b = b->parent;
    return !a && !b;
}

/*
 * dlopen searches its caller's run path, and then forgets the caller. What the library itself needs
 * is sought in the program's RPATH, but not in that of a library that opened it.
 */
static Loaded *opener_of_library(const Trial *trial) {
    Loaded *first = trial->moved[0];
    return first->found.binary->kind == BINARY_PROGRAM ? first : NULL;
}

bool trial_concerns(const Trial *trial, const Loaded *loaded) {
    return loaded && trial->in_tree[loaded->position];
}

/* `requester` is NULL for what is there without being asked for. */
static void load(Trial *trial, Loaded *library, const Loaded *requester, const char *name) {
    if (trial->moved[library->position])
        return;
    Loaded *copy = trial->moved[library->position] = NEW(trial->arena, Loaded);
    *copy = *library;
    PUSH(trial->arena, &trial->order, library);
    if (!requester)
        return;
    copy->parent = trial->moved[requester->position];
    copy->dirs = NULL;
    bool ever_loaded = !trial->late || trial->result.functions.len;
    if (ever_loaded && trial_concerns(trial, library) && library != trial->closure->interpreter &&
        library->parent && library->found.binary && !has_same_ancestors(copy, library) &&
        !is_found_alike(trial, library, copy->parent, name))
        trial_refuse(trial, requester, NULL,
                     text_format(trial->arena, "%s finds %s only because %s needs %s",
                                 trial_name(requester), trial_name(library),
                                 trial_name(trial->file), trial_name(trial->library)));
    if (library == trial->library && trial->late)
        copy->parent = opener_of_library(trial);
    else if (library == trial->library)
        trial->result.loaded_by = requester;
}

bool trial_entry_goes(const Trial *trial, const Loaded *user, size_t entry) {
    return user == trial->file &&
           (user->needs.at[entry] == trial->library || (trial->others && trial->others[entry]));
}

/* Breadth first, as in closure.c. A filtee goes before its filter. */
static void load_tree(Trial *trial, Loaded *root, const Loaded *requester) {
    size_t next = trial->order.len;
    load(trial, root, requester, root->name);
    for (; next < trial->order.len; next++) {
        Loaded *user = trial->order.at[next];
        for (size_t i = 0; i < user->needs.len; i++) {
            const Dependency *dependency = &user->found.binary->dependencies.at[i];
            size_t end = trial->order.len;
            if (user->needs.at[i] && !trial_entry_goes(trial, user, i))
                load(trial, user->needs.at[i], user, dependency->name);
            if (trial->order.len > end && dependency->kind != DEPENDENCY_NEEDED && user->parent) {
                for (size_t j = end; j > next; j--)
                    trial->order.at[j] = trial->order.at[j - 1];
                trial->order.at[next--] = user->needs.at[i];
                break;
            }
        }
    }
}

LoadedList deferral_tree(Arena *arena, const Closure *closure, Loaded *library) {
    bool *seen = NEW_ARRAY(arena, bool, closure->order.len);
    LoadedList tree = {0};
    PUSH(arena, &tree, library);
    seen[library->position] = true;
    for (size_t next = 0; next < tree.len; next++) {
        const Loaded *user = tree.at[next];
        EACH (need, user->needs) {
            if (*need && !seen[(*need)->position]) {
                seen[(*need)->position] = true;
                PUSH(arena, &tree, *need);
            }
        }
    }
    return tree;
}

static void add_rival(Trial *trial, Loaded *library, bool *seen) {
    if (!library || seen[library->position])
        return;
    seen[library->position] = true;
    PUSH(trial->arena, &trial->rivals, library);
    EACH (need, library->needs)
        add_rival(trial, *need, seen);
}

/* An entry that goes and that the file takes nothing from is dropped, and never loaded. */
static void find_rivals(Trial *trial) {
    const Loaded *file = trial->file;
    bool *seen = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    for (size_t i = 0; i < trial->at_start; i++)
        seen[trial->order.at[i]->position] = true;
    for (size_t i = 0; trial->others && i < file->needs.len; i++) {
        Loaded *other = file->needs.at[i];
        if (trial->others[i] && other && other != trial->library &&
            binding_uses(trial->arena, trial->closure, file, other).len)
            add_rival(trial, other, seen);
    }
}

void trial_load(Trial *trial) {
    const Closure *closure = trial->closure;
    LoadedList tree = deferral_tree(trial->arena, closure, trial->library);
    trial->in_tree = NEW_ARRAY(trial->arena, bool, closure->order.len);
    EACH (loaded, tree)
        trial->in_tree[(*loaded)->position] = true;
    trial->moved = NEW_ARRAY(trial->arena, Loaded *, closure->order.len);
    load_tree(trial, closure->order.at[0], NULL);
    if (closure->interpreter)
        load_tree(trial, closure->interpreter, NULL);
    load_tree(trial, closure->subject, NULL);
    /* "gcc -shared f.c -lcudart" may need no libc, but a process that calls dlopen has it. */
    EACH (loaded, closure->order)
        if ((*loaded)->auditing || (runtime_is_libc(*loaded) && *loaded != trial->library))
            load_tree(trial, *loaded, NULL);
    trial->at_start = trial->order.len;
    trial->late = true;
    load_tree(trial, trial->library, trial->file);
    for (size_t i = trial->at_start; i < trial->order.len; i++)
        PUSH(trial->arena, &trial->result.leaving, trial->order.at[i]);
    find_rivals(trial);
}
