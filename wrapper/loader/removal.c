/*
 * Starts by removing every candidate, and puts back the one to blame for each change until there
 * is none. Removing them one at a time would never get rid of two that only use each other.
 */
#include "loader/removal.h"

Closure *removal_reload(Arena *arena, const Closure *closure, Dependencies dependencies) {
    const Search *search = &closure->search;
    Binary *binary = NEW(arena, Binary);
    *binary = *closure->subject->found.binary;
    binary->dependencies = dependencies;
    const Loaded *first = closure->order.at[0];
    bool hosted = first != closure->subject;
    Closure *other = closure_load(arena, search->loader, first->found.path,
                                  hosted ? first->found.binary : binary);
    if (hosted)
        closure_add_plugin(other, closure->subject->found.path, binary);
    return other;
}

static Change try_plan(const Closure *closure, const Removal *plan) {
    Dependencies all = closure->subject->found.binary->dependencies;
    Dependencies left = {0};
    for (size_t i = 0; i < all.len; i++)
        if (!plan[i].goes)
            PUSH(closure->search.arena, &left, all.at[i]);
    return left.len == all.len
               ? (Change){0}
               : change_between(closure, removal_reload(closure->search.arena, closure, left));
}

static void keep_what_is_used(const Closure *closure, Removal *plan) {
    const Loaded *subject = closure->subject;
    const char **taken = NEW_ARRAY(closure->search.arena, const char *, closure->order.len);
    EACH (reference, loaded_symbols(subject)->references) {
        const Loaded *provider = symbol_is_import(*reference)
                                     ? binding_resolve(closure, subject, *reference).provider
                                     : NULL;
        if (provider && !taken[provider->position])
            taken[provider->position] = (*reference)->name;
    }
    /* glibc 2.34 moved libpthread's symbols to libc, but an older one still has them there. */
    EACH (need, loaded_symbols(subject)->version_needs) {
        const Loaded *library = map_get(&closure->by_name, need->library);
        if (library && library->position < closure->order.len && !taken[library->position])
            taken[library->position] = need->symbol;
    }
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Loaded *library = subject->needs.at[i];
        if (plan[i].goes && !library->found.binary)
            plan[i] = (Removal){false, {CHANGE_UNKNOWN, library, NULL, NULL}};
        else if (plan[i].goes && taken[library->position])
            plan[i] =
                (Removal){false, {CHANGE_BINDING, library, subject, taken[library->position]}};
    }
}

/* The removed dependency through which the changed library came in, or else the first removed. */
static size_t to_blame(const Closure *closure, const Removal *plan, Change change) {
    const Loaded *subject = closure->subject;
    for (const Loaded *step = change.library; step; step = step->parent)
        for (size_t i = 0; i < subject->needs.len; i++)
            if (plan[i].goes && subject->needs.at[i] == step)
                return i;
    size_t first = 0;
    while (!plan[first].goes)
        first++;
    return first;
}

Removal *removal_plan(Arena *arena, const Closure *closure, const bool *candidates) {
    const Loaded *subject = closure->subject;
    Removal *plan = NEW_ARRAY(closure->search.arena, Removal, subject->needs.len);
    for (size_t i = 0; i < subject->needs.len; i++)
        plan[i].goes = candidates[i] && subject->needs.at[i];
    keep_what_is_used(closure, plan);

    Indexes restored = {0};
    for (Change change; (change = try_plan(closure, plan)).kind;) {
        size_t blamed = to_blame(closure, plan, change);
        plan[blamed] = (Removal){false, change};
        PUSH(arena, &restored, blamed);
    }
    /* One that came back early may have been made needless by a later one. */
    for (size_t i = 0; i + 1 < restored.len; i++) {
        Removal *removal = &plan[restored.at[i]];
        removal->goes = true;
        removal->reason = try_plan(closure, plan);
        removal->goes = removal->reason.kind == CHANGE_NONE;
    }
    return plan;
}
