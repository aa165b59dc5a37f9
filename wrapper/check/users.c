#include "check/context.h"

/* Most runs never ask, so a library's path is resolved only when one does. */
typedef struct Spelling {
    const char *path;
    Strings users;
} Spelling;

void users_note(Users *users, const char *file, const Closure *closure) {
    Arena *arena = users->arena;
    for (size_t i = closure->subject->position + 1; i < closure->order.len; i++) {
        const Found *found = &closure->order.at[i]->found;
        bool from_system = found->by == FOUND_BY_CACHE || found->by == FOUND_BY_DEFAULT;
        if (!found->binary || found->by == FOUND_AS_INTERPRETER ||
            (from_system && !found->binary->symbols))
            continue;
        Spelling *spelling = map_get(&users->by_spelling, found->path);
        if (!spelling) {
            spelling = NEW(arena, Spelling);
            spelling->path = text_copy(arena, found->path);
            map_put(arena, &users->by_spelling, spelling->path, spelling);
            PUSH(arena, &users->spellings, spelling);
        }
        PUSH(arena, &spelling->users, file);
    }
}

Strings users_of(Users *users, Store *store, const char *library) {
    Arena *arena = users->arena;
    EACH (spelling, users->spellings) {
        const char *real = store_real_path(store, (*spelling)->path);
        Strings *known = real ? map_get(&users->by_real_path, real) : NULL;
        if (known)
            strings_append(arena, known, (*spelling)->users);
        else if (real)
            map_put(arena, &users->by_real_path, text_copy(arena, real), &(*spelling)->users);
    }
    users->spellings.len = 0;
    const char *real = store_real_path(store, library);
    const Strings *known = real ? map_get(&users->by_real_path, real) : NULL;
    return known ? *known : (Strings){0};
}
