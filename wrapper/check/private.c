#include "check/hosts.h"

#include "base/path.h"

bool private_is_named_for_linking(const Found *file) {
    return file->binary->soname && text_after(path_base(file->path), "lib");
}

/* PREFIX/lib is one. The lib of a JDK, or of a Python package, is only for its own use. */
static bool is_library_dir(Arena *arena, Store *store, const char *dir) {
    static const char *const names[] = {"lib", "lib64", "lib32", "*-linux-*", NULL};
    static const char *const owned[] = {"*/lib/jvm/*", "*/site-packages/*", "*/dist-packages/*",
                                        NULL};
    return text_matches_any(path_base(dir), names) && !text_matches_any(dir, owned) &&
           !store_real_path(store, path_join(arena, dir, "jvm.cfg"));
}

/* Whether any program would find it, as it does in a directory that ld.so.conf names. */
static bool is_on_system(const Closure *closure, const Found *file) {
    return search_system(&closure->search, file->binary->soname).binary == file->binary;
}

bool private_is_library(Arena *arena, const Closure *closure) {
    const Loaded *first = closure->order.at[0];
    if (first->found.binary->kind != BINARY_LIBRARY)
        return false;
    const char *dir = path_clean(arena, search_origin(&closure->search, first));
    return !private_is_named_for_linking(&first->found) ||
           !(is_library_dir(arena, &closure->search.loader->store, dir) ||
             is_on_system(closure, &first->found));
}
