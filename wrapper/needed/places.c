#include "base/text.h"
#include "needed/simulation.h"

static Strings distinct_dirs(const Search *search, Loaded *requester) {
    Strings dirs = {0};
    SearchDirs all = search_dirs(search, requester);
    EACH (dir, all)
        strings_add_once(search->arena, &dirs, path_clean(search->arena, dir->dir));
    return dirs;
}

static bool starts_with_same_dirs(const Search *search, Loaded *requester, Loaded *model) {
    Strings dirs = distinct_dirs(search, requester), wanted = distinct_dirs(search, model);
    for (size_t i = 0; i < wanted.len; i++)
        if (i == dirs.len || !text_equal(dirs.at[i], wanted.at[i]))
            return false;
    return true;
}

/* If an object has a DT_RUNPATH, glibc ignores the DT_RPATH of the files that led to it. */
static bool searches_as_before(const Closure *closure, const Loaded *requester,
                               const Loaded *parent) {
    return requester == parent ||
           (requester->found.path == parent->found.path && parent->found.binary->runpath &&
            !closure->search.platform->musl);
}

/*
 * At a link a library is read from where the linker found it, which says nothing of the loader.
 * Take
 * "-lA -lB -rpath /opt/lib", where A needs B and neither is installed yet. The loader finds B in
 * neither way today. Once B is in /opt/lib, it will for the program's own entry, but not for A's.
 * So B's entry may go only if A starts with the directories that the program searches.
 */
bool places_are_alike(Arena *arena, const Closure *closure, const Loaded *library,
                      Loaded *requester, const char *name, Found *found) {
    if (text_equal(name, library->name) && searches_as_before(closure, requester, library->parent))
        return true;
    /* An object caches its search directories for as long as the closure lasts. */
    search_dirs(&closure->search, library->parent);
    search_dirs(&closure->search, closure->order.at[requester->position]);
    Search brief = closure->search;
    brief.arena = arena;
    const Search *search = &brief;
    const Binary *read = library->found.binary;
    Found now = search_at_run_time(search, requester, name);
    if (!search->linker) {
        *found = read && now.binary == read ? now : *found;
        return now.binary == read;
    }
    const Binary *was = search_at_run_time(search, library->parent, library->name).binary;
    if (now.binary == read && (was == read || !was))
        return true;
    return was == now.binary && (map_has(&search->linker->on_system, library->name) ||
                                 starts_with_same_dirs(search, requester, library->parent));
}
