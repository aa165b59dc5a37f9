#include "audit/trim_tree.h"

#include "base/path.h"
#include "host/file.h"

#include <stdlib.h>

static const char *key_of(Arena *arena, const Binary *binary) {
    return text_format(arena, "%p", (const void *)binary);
}

static void add_name(TrimTree *tree, Map *by_binary, const WalkedFile *walked) {
    Store *store = &tree->loader->store;
    Arena *arena = store->arena;
    Binary *binary = map_get(&store->by_path, walked->path);
    const char *key = key_of(arena, binary);
    TreeFile *file = map_get(by_binary, key);
    if (!file) {
        file = NEW(arena, TreeFile);
        *file = (TreeFile){binary, .identity = walked->identity};
        map_put(arena, by_binary, key, file);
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

static void note_users(TrimTree *tree, const Map *by_binary, TreeFile *file) {
    Arena *arena = tree->loader->store.arena;
    Arena scratch = {0};
    EACH (path, file->names) {
        const Closure *closure = closure_load(&scratch, tree->loader, *path, file->binary);
        const char *problem = closure_problem(&scratch, closure);
        if (problem && !strings_have(tree->errors, problem))
            PUSH(arena, &tree->errors, text_copy(arena, problem));
        file->loads = closure->order.len;
        EACH (loaded, closure->order) {
            TreeFile *used = map_get(by_binary, key_of(&scratch, (*loaded)->found.binary));
            if (used && used != file &&
                (!used->users.len || used->users.at[used->users.len - 1] != file))
                PUSH(arena, &used->users, file);
        }
    }
    arena_free(&scratch);
}

/* A library that no other file needs may be opened by any of them. */
static void note_plugin_imports(TrimTree *tree, TreeFile *file) {
    if (file->users.len || file->binary->kind != BINARY_LIBRARY)
        return;
    Arena scratch = {0};
    const Closure *closure = closure_load(&scratch, tree->loader, file->paths.at[0], file->binary);
    Arena *arena = tree->loader->store.arena;
    EACH (loaded, closure->order) {
        Strings labels = binding_undefined(&scratch, closure, *loaded);
        EACH (label, labels)
            map_add(arena, &tree->plugin_imports, text_slice(arena, *label, strcspn(*label, "@")),
                    file);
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
    Arena *arena = store->arena;
    store->with_symbols = true;
    Walk walk = walk_paths(arena, store->sysroot, paths);
    store_preload(store, walk.files.at, walk.files.len);
    TrimTree tree = {loader, rules, .foreign = walk.foreign, .errors = walk.errors};
    Map by_binary = {0};
    EACH (walked, walk.files) {
        const Binary *binary = store_binary(store, walked->path);
        tree.static_files += binary->kind == BINARY_STATIC;
        if (binary_is_dynamic(binary))
            add_name(&tree, &by_binary, walked);
        else if (binary_is_unjudgeable(binary, walked->named))
            PUSH(arena, &tree.errors, text_format(arena, "%s %s", walked->path, binary->problem));
    }
    EACH (file, tree.files)
        note_users(&tree, &by_binary, *file);
    EACH (file, tree.files)
        note_plugin_imports(&tree, *file);
    if (tree.files.len > 1)
        qsort(tree.files.at, tree.files.len, sizeof(TreeFile *), compare_files);
    return tree;
}

RuleSet tree_rules_for(Arena *arena, const TrimTree *tree, const TreeFile *file, const char *path) {
    return rules_select(arena, tree->rules, path_clean(arena, file_absolute(arena, path)),
                        file->binary->soname);
}

static Dependencies remaining(Arena *arena, const TreeFile *file, Removals removals) {
    Dependencies left = {0};
    for (size_t i = 0; i < removals.len; i++)
        if (!removals.at[i].goes)
            PUSH(arena, &left, file->binary->dependencies.at[i]);
    return left;
}

void tree_update(const TrimTree *tree, const TreeFile *file, Removals removals) {
    Store *store = &tree->loader->store;
    file->binary->dependencies = remaining(store->arena, file, removals);
    /* The copy has another inode, and must not pass for another library under a new path. */
    struct stat status;
    if (stat(file->real_paths.at[0], &status) == 0)
        map_put(store->arena, &store->by_identity, file_identity(store->arena, &status),
                file->binary);
}

/* One process, with the file as it is and as it would be. */
typedef struct {
    const Closure *before, *after;
    const Loaded *file; /* in `before`; NULL if an earlier drop has taken it out of this process */
} Outlook;

static Outlook outlook_of(Arena *arena, const TrimTree *tree, const TreeFile *root,
                          const char *path, const TreeFile *file, Removals removals) {
    Outlook outlook = {.before = closure_load(arena, tree->loader, path, root->binary)};
    EACH (loaded, outlook.before->order)
        if ((*loaded)->found.binary == file->binary && (*loaded)->needs.len == removals.len)
            outlook.file = *loaded;
    Dependencies all = file->binary->dependencies;
    file->binary->dependencies = remaining(arena, file, removals);
    outlook.after = closure_load(arena, tree->loader, path, root->binary);
    file->binary->dependencies = all;
    return outlook;
}

static void mark_tree(bool *marks, const Loaded *library) {
    if (!library || marks[library->position])
        return;
    marks[library->position] = true;
    EACH (need, library->needs)
        mark_tree(marks, *need);
}

/* Keeps the first of the entries that go and lead to the library, or else the first that goes. */
static void keep_for(Arena *arena, Outlook outlook, Removals removals, Change change) {
    Removal *blamed = NULL;
    for (size_t i = 0; i < removals.len; i++) {
        if (!removals.at[i].goes)
            continue;
        bool *reached = NEW_ARRAY(arena, bool, outlook.before->order.len);
        mark_tree(reached, outlook.file->needs.at[i]);
        bool leads = change.library && reached[change.library->position];
        if (leads || !blamed)
            blamed = &removals.at[i];
        if (leads)
            break;
    }
    if (blamed)
        *blamed = (Removal){blamed->library, .code = change.code, .reason = change.reason};
}

static bool protect_process(Arena *arena, const TrimTree *tree, const TreeFile *user,
                            const char *path, const TreeFile *file, Removals removals) {
    Arena scratch = {0};
    Outlook outlook = outlook_of(&scratch, tree, user, path, file, removals);
    Change change = {0};
    if (outlook.file) {
        RuleSet set = tree_rules_for(&scratch, tree, user, path);
        bool *unwanted = NEW_ARRAY(&scratch, bool, outlook.before->order.len);
        for (size_t i = 0; i < removals.len; i++)
            if (removals.at[i].forced)
                mark_tree(unwanted, outlook.file->needs.at[i]);
        change =
            change_between(&scratch, outlook.before, outlook.after,
                           (Assurances){unused_inert(&scratch, outlook.before, &set), unwanted});
    }
    if (change.code) {
        change.reason = text_format(arena, "when %s is loaded, %s", path, change.reason);
        keep_for(&scratch, outlook, removals, change);
    }
    arena_free(&scratch);
    return change.code;
}

static void protect_plugins(Arena *arena, const TrimTree *tree, const TreeFile *file,
                            Removals removals) {
    Outlook outlook = outlook_of(arena, tree, file, file->paths.at[0], file, removals);
    EACH (library, outlook.before->order) {
        if (!outlook.file || !loaded_symbols(*library) ||
            map_has(&outlook.after->by_name, (*library)->name))
            continue;
        EACH (symbol, loaded_symbols(*library)->all) {
            const TreeFile *plugin = symbol->flags & SYMBOL_DEFINED
                                         ? map_get(&tree->plugin_imports, symbol->name)
                                         : NULL;
            if (!plugin || plugin->binary == (*library)->found.binary ||
                binding_resolve(outlook.after, outlook.after->subject,
                                &(Symbol){symbol->name, NULL, symbol->hash, 0})
                    .provider)
                continue;
            const char *reason =
                text_format(arena, "%s may be a plugin that takes %s from %s without needing it",
                            plugin->paths.at[0], symbol->name, path_base((*library)->name));
            keep_for(arena, outlook, removals, (Change){"binding", reason, *library});
            return;
        }
    }
}

void tree_protect(Arena *arena, const TrimTree *tree, const TreeFile *file, Removals removals) {
    EACH (user, file->users)
        EACH (path, (*user)->names)
            if (protect_process(arena, tree, *user, *path, file, removals))
                return;
    if (tree->plugin_imports.len)
        protect_plugins(arena, tree, file, removals);
}
