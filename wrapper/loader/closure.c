#include "loader/closure.h"

#include "base/text.h"
#include "loader/loader.h"

#define UNPLACED SIZE_MAX

static void place(Arena *arena, Closure *closure, Loaded *loaded, size_t position) {
    LoadedList *order = &closure->order;
    PUSH(arena, order, loaded);
    for (size_t i = order->len - 1; i > position; i--) {
        order->at[i] = order->at[i - 1];
        order->at[i]->position = i;
    }
    order->at[position] = loaded;
    loaded->position = position;
    loaded->runtime = loaded->parent ? runtime_flags(loaded->name) : 0;
    *closure->index = (DefinitionIndex){0};
}

static Loaded *new_entry(Arena *arena, Closure *closure, const char *name, Found found,
                         Loaded *parent) {
    Loaded *loaded = NEW(arena, Loaded);
    *loaded = (Loaded){.name = name, .found = found, .parent = parent, .position = UNPLACED};
    map_add(arena, &closure->by_name, name, loaded);
    /* musl matches a library by the name of its file, and never by its SONAME. */
    if (found.binary && found.binary->soname && !text_equal(found.binary->soname, name) &&
        !closure->search.platform->musl)
        map_add(arena, &closure->by_name, found.binary->soname, loaded);
    return loaded;
}

static bool is_part_of_musl(const char *name) {
    static const char *const parts[] = {"libc.*",  "libpthread.*", "librt.*",   "libm.*",
                                        "libdl.*", "libutil.*",    "libxnet.*", NULL};
    return text_matches_any(name, parts);
}

Loaded *closure_find(const Closure *closure, const Binary *binary) {
    if (closure->interpreter && closure->interpreter->found.binary == binary)
        return closure->interpreter;
    EACH (loaded, closure->order)
        if ((*loaded)->found.binary == binary)
            return *loaded;
    return NULL;
}

static Loaded *load(Arena *arena, Closure *closure, Loaded *requester,
                    const Dependency *dependency) {
    if (closure->search.platform->musl && closure->interpreter && is_part_of_musl(dependency->name))
        return closure->interpreter;
    Loaded *loaded = map_get(&closure->by_name, dependency->name);
    if (loaded)
        return loaded;
    Found found = search_library(&closure->search, requester, dependency->name);
    if (!found.binary && dependency->kind == DEPENDENCY_AUXILIARY)
        return NULL;
    loaded = found.binary ? closure_find(closure, found.binary) : NULL;
    if (!loaded)
        return new_entry(arena, closure, dependency->name, found, requester);
    map_add(arena, &closure->by_name, dependency->name, loaded);
    return loaded;
}

static void load_dependencies(Arena *arena, Closure *closure, Loaded *requester) {
    EACH (dependency, requester->found.binary->dependencies) {
        bool filtee = dependency->kind != DEPENDENCY_NEEDED;
        closure->too_large = closure->too_large || closure->order.len > CLOSURE_LARGEST;
        bool skipped = closure->too_large || (filtee && closure->search.platform->musl);
        Loaded *loaded = skipped ? NULL : load(arena, closure, requester, dependency);
        PUSH(arena, &requester->needs, loaded);
        if (loaded && (loaded->position == UNPLACED || !requester->auditing))
            loaded->auditing = requester->auditing;
        if (!loaded || loaded->position != UNPLACED)
            continue;
        /* The interpreter was there from the start, but takes its place when first asked for. */
        loaded->name = dependency->name;
        loaded->parent = requester;
        /* A filter's symbols are looked up in its filtee first. */
        place(arena, closure, loaded,
              filtee && requester->parent ? requester->position : closure->order.len);
    }
}

/* Breadth first. Position `next` is looked at again if a filtee has just been put there. */
static void load_from(Arena *arena, Closure *closure, size_t next) {
    while (next < closure->order.len) {
        Loaded *loaded = closure->order.at[next];
        if (loaded->found.binary && loaded->needs.len < loaded->found.binary->dependencies.len &&
            !(closure->search.direct_only && loaded->parent))
            load_dependencies(arena, closure, loaded);
        else
            next++;
    }
}

static void load_interpreter(Arena *arena, Closure *closure, const Binary *root) {
    const Platform *platform = closure->search.platform;
    Loader *loader = closure->search.loader;
    const char *path = platform->interpreter;
    if (!path || !(root->interpreter || platform->musl))
        return;
    const Binary *binary = path[0] == '/' ? store_binary(&loader->store, path) : NULL;
    bool usable = binary && binary_is_dynamic(binary) && target_equal(binary->target, root->target);
    /* The linker's copy counts at link time, and a library needs no particular loader. */
    if (closure->search.linker || (!usable && !root->interpreter))
        return;
    Found found = usable ? (Found){FOUND_AS_INTERPRETER, path, binary, NULL}
                         : (Found){.unusable = binary ? path : NULL};
    const char *name = root->interpreter ? root->interpreter : path_base(path);
    closure->interpreter = new_entry(arena, closure, name, found, closure->subject);
}

/* glibc goes on without an auditor that it cannot load, and musl knows none. */
static void load_auditors(Arena *arena, Closure *closure, const Binary *root) {
    if (!root->interpreter || closure->search.platform->musl)
        return;
    EACH (name, root->auditors) {
        Dependency dependency = {*name, DEPENDENCY_AUXILIARY};
        Loaded *auditor = **name ? load(arena, closure, closure->subject, &dependency) : NULL;
        if (!auditor || auditor->position != UNPLACED)
            continue;
        auditor->auditing = true;
        place(arena, closure, auditor, closure->order.len);
        load_from(arena, closure, auditor->position);
    }
}

Closure *closure_load(Arena *arena, Loader *loader, const char *path, const Binary *binary) {
    return closure_load_by(search_start(arena, loader), path, binary);
}

Closure *closure_load_by(Search search, const char *path, const Binary *binary) {
    Arena *arena = search.arena;
    Closure *closure = NEW(arena, Closure);
    closure->search = search;
    closure->search.platform = loader_platform(arena, search.loader, binary);
    closure->index = NEW(arena, DefinitionIndex);
    closure->subject = new_entry(arena, closure, path_join(arena, path[0] == '/' ? "" : ".", path),
                                 (Found){FOUND_AS_ROOT, path, binary, NULL}, NULL);
    place(arena, closure, closure->subject, 0);
    load_interpreter(arena, closure, binary);
    load_from(arena, closure, 0);
    Loaded *interpreter = closure->interpreter;
    if (interpreter && interpreter->position == UNPLACED) {
        place(arena, closure, interpreter, closure->order.len);
        load_from(arena, closure, interpreter->position);
    }
    load_auditors(arena, closure, binary);
    return closure;
}

void closure_add_plugin(Arena *arena, Closure *closure, const char *path, const Binary *binary) {
    Loaded *plugin = closure_find(closure, binary);
    if (!plugin) {
        plugin = new_entry(arena, closure, path, (Found){FOUND_BY_PATH, path, binary, NULL},
                           closure->subject);
        place(arena, closure, plugin, closure->order.len);
        load_from(arena, closure, plugin->position);
    }
    closure->subject = plugin;
}

static Closure *reload(const Closure *closure, const Binary *binary) {
    Arena *arena = closure->search.arena;
    const Loaded *first = closure->order.at[0];
    bool hosted = first != closure->subject;
    Closure *other =
        closure_load_by(closure->search, first->found.path, hosted ? first->found.binary : binary);
    if (hosted)
        closure_add_plugin(arena, other, closure->subject->found.path, binary);
    return other;
}

Closure *closure_with_dependencies(const Closure *closure, Dependencies dependencies) {
    Binary *binary = NEW(closure->search.arena, Binary);
    *binary = *closure->subject->found.binary;
    binary->dependencies = dependencies;
    return reload(closure, binary);
}

static void load_deferred(Arena *arena, Closure *closure, Loaded *user) {
    EACH (entry, user->found.binary->dlopen.entries) {
        Dependency dependency = {entry->sonames.at[0], DEPENDENCY_AUXILIARY};
        Loaded *library = entry->deferred ? load(arena, closure, user, &dependency) : NULL;
        PUSH(arena, &user->deferred, library);
        if (library && library->position == UNPLACED) {
            place(arena, closure, library, closure->order.len);
            load_from(arena, closure, library->position);
        }
    }
}

const Closure *closure_with_deferred(const Closure *closure) {
    Arena *arena = closure->search.arena;
    bool any = false;
    EACH (loaded, closure->order)
        any = any || ((*loaded)->found.binary &&
                      dlopen_notes_deferred(arena, &(*loaded)->found.binary->dlopen).len);
    if (!any)
        return closure;
    Closure *whole = reload(closure, closure->subject->found.binary);
    size_t at_start = whole->order.len;
    for (size_t i = 0; i < whole->order.len && !whole->too_large; i++)
        if (whole->order.at[i]->found.binary)
            load_deferred(arena, whole, whole->order.at[i]);
    whole->late = whole->order.len - at_start;
    return whole;
}

LoadedList closure_at_start(const Closure *closure) {
    return (LoadedList){closure->order.at, closure->order.len - closure->late, 0};
}

bool closure_has_gaps(const Closure *closure) {
    EACH (loaded, closure->order)
        if (!(*loaded)->found.binary)
            return true;
    return false;
}

static void reach(Arena *arena, LoadedList *queue, Loaded **reached_from, Loaded *from,
                  Loaded *library) {
    if (library && library != queue->at[0] && !reached_from[library->position]) {
        reached_from[library->position] = from;
        PUSH(arena, queue, library);
    }
}

bool deferred_is_optional(const void *context, const DlopenEntry *entry, const Loaded *library) {
    (void)context, (void)library;
    return entry->at_start;
}

Loaded **closure_reached_from(Arena *arena, const Closure *closure) {
    return closure_reached_through(arena, closure, NULL, NULL);
}

Loaded **closure_reached_through(Arena *arena, const Closure *closure, DeferredFilter *follows,
                                 const void *context) {
    Loaded **reached_from = NEW_ARRAY(arena, Loaded *, closure->order.len);
    LoadedList queue = {0};
    PUSH(arena, &queue, closure->subject);
    for (size_t next = 0; next < queue.len; next++) {
        Loaded *from = queue.at[next];
        EACH (need, from->needs)
            reach(arena, &queue, reached_from, from, *need);
        for (size_t i = 0; follows && i < from->deferred.len; i++)
            if (from->deferred.at[i] &&
                follows(context, &from->found.binary->dlopen.entries.at[i], from->deferred.at[i]))
                reach(arena, &queue, reached_from, from, from->deferred.at[i]);
    }
    EACH (loaded, closure->order)
        if ((*loaded)->auditing && !closure->subject->parent)
            reached_from[(*loaded)->position] = (*loaded)->parent;
    const Loaded *interpreter = closure->interpreter;
    if (interpreter && !closure->subject->parent && !reached_from[interpreter->position])
        reached_from[interpreter->position] = closure->subject;
    return reached_from;
}

bool loaded_needs(const Loaded *user, const Loaded *library) {
    EACH (need, user->needs)
        if (*need == library)
            return true;
    return false;
}

const Loaded *closure_first_deferred(const Closure *closure, Loaded *const *reached_from,
                                     const Loaded *library) {
    const Loaded *first = NULL;
    for (; library != closure->subject; library = reached_from[library->position])
        if (!loaded_needs(reached_from[library->position], library))
            first = library;
    return first;
}

Strings closure_chain(Arena *arena, const Closure *closure, Loaded *const *reached_from,
                      const Loaded *library) {
    size_t len = 1;
    for (const Loaded *step = library; step && step != closure->subject;
         step = reached_from[step->position])
        len++;
    Strings chain = {NEW_ARRAY(arena, const char *, len), len, len};
    for (const Loaded *step = library; len > 1; step = reached_from[step->position])
        chain.at[--len] = step->name;
    chain.at[0] = closure->subject->found.path;
    return chain;
}

const char *closure_problem(Arena *arena, const Closure *closure) {
    if (closure->too_large)
        return text_format(arena, "%s loads more libraries than the limit of %d",
                           closure->subject->found.path, CLOSURE_LARGEST);
    EACH (loaded, closure->order) {
        const char *path = (*loaded)->found.unusable;
        const Binary *binary = path ? store_binary(&closure->search.loader->store, path) : NULL;
        if (binary && binary->kind == BINARY_DAMAGED)
            return text_format(arena, "%s %s", path, binary->problem);
    }
    return NULL;
}
