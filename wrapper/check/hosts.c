#include "check/hosts.h"

#include "base/text.h"
#include "loader/loader.h"
#include "os/environment.h"
#include "os/overlay.h"

enum { DIRS_TRIED = 3 };

static const Binary *loadable(const Closure *alone, const char *path) {
    const Binary *binary = path ? store_binary(&alone->search.loader->store, path) : NULL;
    return binary && binary_is_dynamic(binary) ? binary : NULL;
}

static void index_path(FileIndex *files, const char *path) {
    Strings names = library_names(files->arena, path);
    EACH (name, names)
        map_add(files->arena, &files->paths, *name, text_copy(files->arena, path));
}

/* A symlink counts too: bin/python leads to python3.12. */
static const char *among_files(FileIndex *files, const char *name) {
    if (!files->paths.len) {
        EACH (file, files->walk->files)
            index_path(files, file->path);
        EACH (alias, files->walk->aliases)
            index_path(files, *alias);
    }
    return map_get(&files->paths, name);
}

static void index_file_name(FileIndex *files, const char *path) {
    if (!map_has(&files->by_file_name, path_base(path)))
        map_put(files->arena, &files->by_file_name, path_base(path), NEW(files->arena, Strings));
    Strings *paths = map_get(&files->by_file_name, path_base(path));
    PUSH(files->arena, paths, path);
}

Strings file_index_named(FileIndex *files, const char *name) {
    if (!files->by_file_name.len) {
        EACH (file, files->walk->files)
            index_file_name(files, file->path);
        EACH (alias, files->walk->aliases)
            index_file_name(files, *alias);
    }
    const Strings *paths = map_get(&files->by_file_name, name);
    return paths ? *paths : (Strings){0};
}

/* Plugins lie beside their host, or in a directory below it. */
static const char *near(Arena *arena, const Closure *alone, const char *dir, const char *name) {
    for (int up = 0; up < DIRS_TRIED; up++, dir = path_dir(arena, dir)) {
        const char *path = path_join(arena, dir, name);
        if (loadable(alone, path))
            return path;
    }
    return NULL;
}

static const char *real_path_of(const Closure *alone) {
    const char *path = alone->subject->found.path;
    const char *real = store_real_path(&alone->search.loader->store, path);
    return real ? real : path;
}

const char *host_by_rule(Arena *arena, FileIndex *files, const Closure *alone, const Rule *rule) {
    const char *origin = search_origin(&alone->search, alone->subject);
    const char *rest = text_after(rule->path, "$ORIGIN");
    const char *path =
        rest ? text_format(arena, "%s%s", origin, rest)
             : sysroot_place_either(arena, alone->search.loader->store.sysroot, rule->path);
    if (loadable(alone, path))
        return path;
    if (strchr(rule->name, '/'))
        return NULL;
    if ((path = near(arena, alone, path_clean(arena, origin), rule->name)) ||
        (path = near(arena, alone, path_dir(arena, real_path_of(alone)), rule->name)))
        return path;
    path = among_files(files, rule->name);
    return loadable(alone, path) ? path
                                 : search_library(&alone->search, alone->subject, rule->name).path;
}

const char *host_by_name(Arena *arena, const Closure *alone, const char *name) {
    FileIndex none = {arena, .walk = NEW(arena, Walk)};
    const char *path = host_by_rule(arena, &none, alone, &(Rule){.path = name, .name = name});
    Strings dirs = strchr(name, '/') ? (Strings){0} : environment_dirs(arena, "PATH");
    EACH (dir, dirs)
        if (!path && loadable(alone, path_join(arena, *dir, name)))
            path = path_join(arena, *dir, name);
    return path;
}

const char *host_python(Arena *arena, const Closure *alone) {
    static const char *const libraries[] = {"lib", "lib64", NULL};
    const char *starts[] = {path_clean(arena, search_origin(&alone->search, alone->subject)),
                            path_dir(arena, real_path_of(alone))};
    for (size_t i = 0; i < COUNT(starts); i++) {
        for (const char *dir = starts[i]; dir[0] == '/' && dir[1]; dir = path_dir(arena, dir)) {
            const char *lib = path_dir(arena, dir);
            if (!text_after(path_base(dir), "python") || !text_among(path_base(lib), libraries))
                continue;
            const char *python =
                path_join(arena, path_join(arena, path_dir(arena, lib), "bin"), path_base(dir));
            if (loadable(alone, python))
                return python;
        }
    }
    return NULL;
}

bool host_is_python_by_name(const char *path) {
    return text_ends(path, ".abi3.so") ||
           (text_ends(path, ".so") && strstr(path_base(path), ".cpython-"));
}

Closure *host_start(Arena *arena, const Closure *alone, const char *user) {
    const Binary *binary = loadable(alone, user);
    if (!binary)
        return NULL;
    Closure *own = closure_load(arena, alone->search.loader, user, binary);
    Closure *hosted = host_is_python_by_name(user)
                          ? host_load(arena, own, host_python(arena, own), (Strings){0})
                          : NULL;
    return hosted ? hosted : own;
}

Closure *host_load_in_module(Arena *arena, const Closure *alone, const Binary *host,
                             const char *module) {
    Closure *closure = host_start(arena, alone, module);
    size_t first = closure ? closure->subject->position : 0;
    Loaded *caller = closure ? closure_find(closure, host) : NULL;
    if (!caller || caller->position < first)
        return NULL;
    /* If Python is not here, the module stands first. Any Python has glibc. */
    for (size_t i = first; i < closure->order.len; i++)
        if (!runtime_is_glibc(closure->order.at[i]))
            closure->order.at[i]->scope = SCOPE_MODULE;
    closure->subject = caller;
    closure_add_plugin(arena, closure, alone->subject->found.path, alone->subject->found.binary);
    Loaded **reached_from = closure_reached_from(arena, closure);
    EACH (loaded, closure->order)
        if (reached_from[(*loaded)->position] && (*loaded)->scope == SCOPE_MODULE)
            (*loaded)->scope = SCOPE_SHARED;
    return closure;
}

Closure *host_load(Arena *arena, const Closure *alone, const char *host, Strings others) {
    const Found *plugin = &alone->subject->found;
    const Binary *binary = loadable(alone, host);
    if (!binary || !target_equal(binary->target, plugin->binary->target))
        return NULL;
    Closure *closure = closure_load(arena, alone->search.loader, host, binary);
    Loaded *first = closure->subject;
    EACH (other, others) {
        if (loadable(alone, *other))
            closure_add_plugin(arena, closure, *other, loadable(alone, *other));
        closure->subject = first;
    }
    closure_add_plugin(arena, closure, plugin->path, plugin->binary);
    return closure;
}

const Closure *host_load_known(FileIndex *files, const Closure *alone, const RuleSet *set,
                               Error *error) {
    Arena *arena = error->arena;
    const Rule *rule = rules_last(set, RULE_BIT(RULE_HOST));
    if (!rule && !host_is_python_by_name(alone->subject->found.path))
        return alone;
    const char *host = rule ? host_by_rule(arena, files, alone, rule) : host_python(arena, alone);
    const Closure *hosted = host_load(arena, alone, host, (Strings){0});
    if (hosted || !rule)
        return hosted ? hosted : alone;
    error_set(error, "%s: the host %s %s", rule->origin, rule->name,
              host ? "is for another machine" : "is not found, or is not a dynamic ELF file");
    return NULL;
}

const char *hosts_path_for_rules(Arena *arena, Store *store, const char *directory,
                                 const char *path) {
    const char *place = store->layers.len ? overlay_locate(store_overlay(store), path) : NULL;
    const Layer *layer = place ? overlay_layer_of(store->layers, place) : NULL;
    return path_clean(arena, layer ? path_join(arena, layer->at, place + strlen(layer->dir))
                                   : path_from(arena, directory, path));
}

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
