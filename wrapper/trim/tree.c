#include "trim/tree.h"

#include "base/path.h"
#include "os/file.h"

#include <stdlib.h>

typedef struct {
    TrimTree tree;
    Map by_binary; /* to its TreeFile */
    Map dirs; /* the name of a file or a symlink, to the Strings of directories that have one */
} Survey;

static const char *key_of(Arena *arena, const Binary *binary) {
    return text_format(arena, "%p", (const void *)binary);
}

static TreeFile *file_of(Arena *scratch, const Survey *survey, const Binary *binary) {
    return map_get(&survey->by_binary, key_of(scratch, binary));
}

static void add_name(Survey *survey, const WalkedFile *walked) {
    TrimTree *tree = &survey->tree;
    Store *store = &tree->loader->store;
    Arena *arena = store->arena;
    Binary *binary = map_get(&store->by_path, walked->path);
    TreeFile *file = file_of(arena, survey, binary);
    if (!file) {
        file = NEW(arena, TreeFile);
        *file = (TreeFile){binary, .identity = walked->identity};
        map_put(arena, &survey->by_binary, key_of(arena, binary), file);
        PUSH(arena, &tree->files, file);
    }
    const char *real = store_real_path(store, walked->path);
    bool is_symlink = file_link_target(arena, walked->path);
    strings_add_once(arena, &file->names, walked->path);
    if (real && is_symlink && walked->named)
        strings_add_once(arena, &file->names, real);
    if (strings_have(file->real_paths, real))
        return;
    PUSH(arena, &file->paths, walked->path);
    /* lib/libz.so -> /usr/lib/libz.so.1 is no reason to edit a file outside the tree. */
    if (real && (walked->named || !is_symlink))
        PUSH(arena, &file->real_paths, real);
}

static void add_place(Survey *survey, const char *path) {
    Arena *arena = survey->tree.loader->store.arena;
    map_add(arena, &survey->dirs, path_base(path), NEW(arena, Strings));
    strings_add_once(arena, map_get(&survey->dirs, path_base(path)), path_dir(arena, path));
}

const Closure *tree_load(Arena *arena, const TrimTree *tree, Process process) {
    Strings given = tree->loader->library_path;
    tree->loader->library_path = process.library_path;
    const Closure *closure = closure_load(arena, tree->loader, process.path, process.root->binary);
    tree->loader->library_path = given;
    return closure;
}

/* Adds the tree's directories that have a library which the closure lacks, or finds elsewhere. */
static bool add_staged_dirs(Arena *scratch, const Survey *survey, const Closure *closure,
                            Strings *library_path) {
    size_t before = library_path->len;
    EACH (loaded, closure->order) {
        const Strings *dirs = map_get(&survey->dirs, (*loaded)->name);
        if (dirs && !file_of(scratch, survey, (*loaded)->found.binary))
            EACH (dir, *dirs)
                strings_add_once(survey->tree.loader->store.arena, library_path, *dir);
    }
    return library_path->len > before;
}

/*
 * In a DESTDIR, stage/usr/bin/app finds no libfoo, or the last release's in /usr/lib. It will run
 * with stage/usr/lib/libfoo, so that is a process too. Several directories may have a libfoo, and
 * each gets its turn as `first_dir`.
 */
static void note_staged_process(Arena *scratch, const Survey *survey, Process plain,
                                const char *first_dir) {
    Arena *arena = survey->tree.loader->store.arena;
    Process staged = {plain.root, plain.path, {0}};
    strings_append(arena, &staged.library_path, plain.library_path);
    PUSH(arena, &staged.library_path, first_dir);
    const Closure *closure = tree_load(scratch, &survey->tree, staged);
    while (add_staged_dirs(scratch, survey, closure, &staged.library_path))
        closure = tree_load(scratch, &survey->tree, staged);
    EACH (loaded, closure->order) {
        TreeFile *member = file_of(scratch, survey, (*loaded)->found.binary);
        if (member)
            PUSH(arena, &member->processes, staged);
    }
}

static void note_processes(Survey *survey, TreeFile *file) {
    TrimTree *tree = &survey->tree;
    Arena *arena = tree->loader->store.arena;
    Arena scratch = {0};
    EACH (name, file->names) {
        Process process = {file, *name, tree->loader->library_path};
        const Closure *closure = tree_load(&scratch, tree, process);
        const char *problem = closure_problem(&scratch, closure);
        if (problem && !strings_have(tree->errors, problem))
            PUSH(arena, &tree->errors, text_copy(arena, problem));
        file->loads = closure->order.len;
        EACH (loaded, closure->order) {
            TreeFile *member = file_of(&scratch, survey, (*loaded)->found.binary);
            if (member && member != file) {
                member->needed = true;
                PUSH(arena, &member->processes, process);
            }
        }
        Strings dirs = {0};
        add_staged_dirs(&scratch, survey, closure, &dirs);
        EACH (dir, dirs)
            note_staged_process(&scratch, survey, process, *dir);
    }
    arena_free(&scratch);
}

static void note_plugin_need(TrimTree *tree, TreeFile *plugin, const Loaded *library) {
    Arena *arena = tree->loader->store.arena;
    if (!map_has(&tree->plugin_needs, library->name))
        map_put(arena, &tree->plugin_needs, text_copy(arena, library->name),
                NEW(arena, PluginNeeds));
    PluginNeeds *needs = map_get(&tree->plugin_needs, library->name);
    EACH (need, *needs)
        if (need->library == library->found.binary &&
            target_equal(need->plugin->binary->target, plugin->binary->target))
            return;
    PUSH(arena, needs, (PluginNeed){plugin, library->found.binary});
}

static void note_plugin_imports(Arena *scratch, TrimTree *tree, TreeFile *plugin,
                                const Closure *closure, const Loaded *user) {
    Arena *arena = tree->loader->store.arena;
    References unresolved = binding_unresolved(scratch, closure, user);
    EACH (reference, unresolved)
        map_add(arena, &tree->plugin_imports, (*reference)->name, plugin);
    EACH (reference, loaded_symbols(user)->references)
        if ((*reference)->flags & SYMBOL_WEAK &&
            !binding_resolve(closure, user, *reference).provider)
            map_add(arena, &tree->weak_imports, (*reference)->name, plugin);
}

static void note_plugin(TrimTree *tree, TreeFile *plugin) {
    Arena scratch = {0};
    const Closure *closure =
        closure_load(&scratch, tree->loader, plugin->paths.at[0], plugin->binary);
    EACH (loaded, closure->order) {
        if (*loaded != closure->subject)
            note_plugin_need(tree, plugin, *loaded);
        if (loaded_symbols(*loaded))
            note_plugin_imports(&scratch, tree, plugin, closure, *loaded);
    }
    arena_free(&scratch);
}

static int compare_files(const void *a, const void *b) {
    const TreeFile *first = *(const TreeFile *const *)a;
    const TreeFile *second = *(const TreeFile *const *)b;
    if (first->loads != second->loads)
        return first->loads < second->loads ? -1 : 1;
    return strcmp(first->paths.at[0], second->paths.at[0]);
}

TrimTree tree_survey(Loader *loader, Rules *rules, Strings paths) {
    Store *store = &loader->store;
    store->with_symbols = true;
    Walk walk = store_walk(store, paths);
    Survey survey = {.tree = {loader, rules, .foreign = walk.foreign, .errors = walk.errors}};
    TrimTree *tree = &survey.tree;
    EACH (walked, walk.files) {
        const Binary *binary = store_binary(store, walked->path);
        tree->static_files += binary->kind == BINARY_STATIC;
        add_place(&survey, walked->path);
        if (binary_is_dynamic(binary))
            add_name(&survey, walked);
    }
    EACH (alias, walk.aliases)
        add_place(&survey, *alias);
    EACH (file, tree->files)
        note_processes(&survey, *file);
    EACH (file, tree->files)
        if (!(*file)->needed && (*file)->binary->kind == BINARY_LIBRARY)
            note_plugin(tree, *file);
    if (tree->files.len > 1)
        qsort(tree->files.at, tree->files.len, sizeof(TreeFile *), compare_files);
    return *tree;
}

RuleSet tree_rules_for(Arena *arena, const TrimTree *tree, const TreeFile *file, const char *path) {
    return rules_select(arena, tree->rules, path_clean(arena, file_absolute(arena, path)),
                        file->binary->soname);
}

Dependencies tree_remaining(Arena *arena, const TreeFile *file, Removals removals) {
    Dependencies left = {0};
    for (size_t i = 0; i < removals.len; i++)
        if (!removals.at[i].goes)
            PUSH(arena, &left, file->binary->dependencies.at[i]);
    return left;
}

void tree_update(const TrimTree *tree, const TreeFile *file, Removals removals) {
    Store *store = &tree->loader->store;
    file->binary->dependencies = tree_remaining(store->arena, file, removals);
    /* The copy has another inode, and must not pass for another library under a new path. */
    struct stat status;
    if (stat(file->real_paths.at[0], &status) == 0)
        map_put(store->arena, &store->by_identity, file_identity(store->arena, &status),
                file->binary);
}
