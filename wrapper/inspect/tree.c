#include "inspect/tree.h"

const char *tree_name(const Tree *tree, const Loaded *loaded) {
    return loaded->parent ? loaded->name : tree->file;
}

static void describe_closure(Loader *loader, Owners *owners, Trees *trees, Tree *tree,
                             const Binary *binary) {
    Arena *arena = loader->store.arena;
    const Closure *closure = tree->closure = closure_load(arena, loader, tree->file, binary);
    const char *problem = closure_problem(arena, closure);
    if (problem)
        strings_add_once(arena, &trees->errors, problem);

    tree->packages = NEW_ARRAY(arena, const char *, closure->order.len);
    EACH (loaded, closure->order)
        if ((*loaded)->parent)
            tree->packages[(*loaded)->position] = owners_name(owners, (*loaded)->found.path);
    tree->deferred = deferred_list(arena, closure, owners, &trees->warnings);
}

Trees trees_describe(Loader *loader, Strings files) {
    Arena *arena = loader->store.arena;
    Owners owners = {arena, .sysroot = loader->store.sysroot};
    Trees trees = {0};
    EACH (file, files) {
        const Binary *binary = store_named(&loader->store, *file, &trees.errors);
        Tree tree = {.file = *file};
        if (binary && binary_is_dynamic(binary))
            describe_closure(loader, &owners, &trees, &tree, binary);
        if (binary)
            PUSH(arena, &trees.all, tree);
    }
    strings_append(arena, &trees.errors, owners.errors);
    return trees;
}
