#include "base/memory.h"
#include "base/text.h"
#include "inspect/diff.h"

#include <stdlib.h>

/* Text that is equal for two members that belong together, or NULL. */
typedef const char *Key(Arena *arena, const DiffFile *member);

typedef VEC(DiffFile *) Unpaired;

static const char *by_name(Arena *arena, const DiffFile *member) {
    (void)arena;
    return member->name;
}

static const char *by_soname(Arena *arena, const DiffFile *member) {
    const char *soname = member->binary ? member->binary->soname : NULL;
    return soname ? path_join(arena, path_dir(arena, member->name), soname) : NULL;
}

static const char *by_name_without_versions(Arena *arena, const DiffFile *member) {
    return path_without_versions(arena, member->name);
}

void diff_files_join(DiffFile *old, DiffFile *new) {
    old->partner = new;
    new->partner = old;
}

/* Among several with one key, the newest goes with the newest. */
static void pair_by(Arena *arena, Key *key_of, DiffFiles old, DiffFiles new) {
    Map by_key = {0};
    EACH (member, old) {
        const char *key = member->partner ? NULL : key_of(arena, member);
        if (!key)
            continue;
        map_add(arena, &by_key, key, NEW(arena, Unpaired));
        Unpaired *waiting = map_get(&by_key, key);
        PUSH(arena, waiting, member);
    }
    for (size_t i = new.len; i-- > 0;) {
        const char *key = new.at[i].partner ? NULL : key_of(arena, &new.at[i]);
        Unpaired *waiting = key ? map_get(&by_key, key) : NULL;
        if (waiting && waiting->len)
            diff_files_join(waiting->at[--waiting->len], &new.at[i]);
    }
}

static int compare_versions(const void *a, const void *b) {
    return strverscmp(((const DiffFile *)a)->name, ((const DiffFile *)b)->name);
}

void diff_files_pair(Arena *arena, DiffFiles old, DiffFiles new) {
    static Key *const keys[] = {by_name, by_soname, by_name_without_versions};
    if (!old.len || !new.len)
        return;
    qsort(old.at, old.len, sizeof *old.at, compare_versions);
    qsort(new.at, new.len, sizeof *new.at, compare_versions);
    for (size_t i = 0; i < COUNT(keys); i++)
        pair_by(arena, keys[i], old, new);
}
