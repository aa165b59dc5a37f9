#include "check/coverage.h"

#include "base/path.h"
#include "os/environment.h"
#include "os/file.h"

bool roots_lack_machine(Arena *arena, const Closure *closure, const RuleSet *set) {
    Store *store = &closure->search.loader->store;
    const Platform *platform = closure->search.platform;
    if (store->sysroot || (platform->interpreter && store_binary(store, platform->interpreter)) ||
        rules_naming(set, RULE_BIT(RULE_SYSTEM), library_names(arena, "libc.so.6")))
        return false;
    const char *program = environment_program(arena);
    const Binary *own = program ? store_binary(store, program) : NULL;
    return own && !target_equal(own->target, platform->target);
}

static bool is_loader_of(Arena *arena, const char *root, const char *path) {
    static const char *const names[] = {"ld-linux*.so.[0-9]", "ld-musl-*.so.1", "ld64.so.[12]",
                                        "ld.so.1", NULL};
    const char *below = text_after(path_base(path), "ld") ? text_after(path, root) : NULL;
    return below && path_is_under(path, root) && text_matches_any(path_base(path), names) &&
           platform_is_default_dir(
               path_clean(arena, path_dir(arena, path_join(arena, "/", below))));
}

const char *roots_with_loader(Arena *arena, const Walk *walk, Strings dirs) {
    EACH (dir, dirs) {
        /* The lib of /usr is the root's own. */
        if (!file_is_directory(*dir) || file_is_same(*dir, "/") || file_is_same(*dir, "/usr"))
            continue;
        EACH (file, walk->files)
            if (is_loader_of(arena, *dir, file->path))
                return *dir;
        EACH (alias, walk->aliases)
            if (is_loader_of(arena, *dir, *alias))
                return *dir;
    }
    return NULL;
}
