#include "check/archives.h"
#include "check/hosts.h"
#include "inspect/loads.h"
#include "os/file.h"
#include "output/output.h"

typedef struct {
    Arena *arena;
    Rules *rules;
    Owners owners;
    Trees trees;
} TreeBuilder;

const char *tree_name(const Tree *tree, const Loaded *loaded) {
    return loaded == tree->closure->subject ? tree->file
           : loaded->parent                 ? loaded->name
                                            : loaded->found.path;
}

const char *tree_host(const Tree *tree) {
    return tree->closure != tree->alone ? tree->closure->order.at[0]->found.path : NULL;
}

bool tree_shows(const Tree *tree, const Loaded *loaded) {
    return loaded == tree->closure->subject || tree->parents[loaded->position];
}

/* A host may have loaded a library of the same name already, or lend its RPATH. */
static const Closure *in_host(TreeBuilder *builder, FileIndex *files, const Closure *alone) {
    Arena *arena = builder->arena;
    const Found *file = &alone->subject->found;
    const char *path = hosts_path_for_rules(arena, &alone->search.loader->store,
                                            file_absolute(arena, "."), file->path);
    RuleSet set = rules_select(arena, builder->rules, path, file->binary->soname);
    Error error = {.arena = arena};
    const Closure *closure = host_load_known(files, alone, &set, &error);
    if (!closure)
        strings_add_once(arena, &builder->trees.warnings, error.message);
    return closure && closure->subject->parent ? closure : alone;
}

static void describe_closure(TreeBuilder *builder, Tree *tree) {
    Arena *arena = builder->arena;
    const Closure *closure = tree->closure;
    const char *problem = closure_problem(arena, closure);
    if (problem)
        strings_add_once(arena, &builder->trees.errors, problem);
    tree->parents = closure_reached_from(arena, closure);
    tree->packages = NEW_ARRAY(arena, const char *, closure->order.len);
    EACH (loaded, closure->order) {
        size_t position = (*loaded)->position;
        if (!tree_host(tree))
            tree->parents[position] = (*loaded)->parent;
        if (tree->parents[position])
            tree->packages[position] = owners_name(&builder->owners, (*loaded)->found.path);
    }
    DeferredList all = deferred_list(arena, closure, &builder->owners, &builder->trees.warnings);
    EACH (deferred, all)
        if (tree_shows(tree, deferred->user))
            PUSH(arena, &tree->deferred, *deferred);
}

static void describe_file(TreeBuilder *builder, Loader *loader, FileIndex *files,
                          const char *path) {
    const Binary *binary = store_named(&loader->store, path, &builder->trees.errors);
    Tree tree = {.file = path};
    if (binary && binary_is_dynamic(binary)) {
        tree.alone = closure_load(builder->arena, loader, path, binary);
        tree.closure = in_host(builder, files, tree.alone);
        describe_closure(builder, &tree);
    }
    if (binary)
        PUSH(builder->arena, &builder->trees.all, tree);
}

static void describe_members(TreeBuilder *builder, const Loader *outer, const Archives *archives,
                             Operand operand) {
    Arena *arena = builder->arena;
    Loader *loader = NEW(arena, Loader);
    *loader = loader_like(outer, arena);
    loader->store.layers = archives_layers(archives, operand.archive, &outer->store);
    Walk walk = walk_paths(arena, store_overlay(&loader->store), strings_of(arena, operand.path));
    strings_append(arena, &builder->trees.errors, walk.errors);
    FileIndex files = {arena, .walk = &walk};
    EACH (file, walk.files)
        describe_file(builder, loader, &files, file->path);
    if (!walk.files.len && !walk.errors.len)
        PUSH(arena, &builder->trees.warnings,
             text_concat(arena, operand.path, " holds no program or shared library"));
}

Trees trees_describe(Loader *loader, Rules *rules, Strings operands) {
    Arena *arena = loader->store.arena;
    TreeBuilder builder = {arena, rules, .owners = {arena, .sysroot = loader->store.sysroot}};
    Trees *trees = &builder.trees;
    Archives archives;
    Operands opened = archives_open(&loader->store, operands, &archives);
    trees->errors = archives.errors;
    trees->warnings = archives.remarks;
    trees->renames = archives.renames;
    FileIndex none = {arena, .walk = NEW(arena, Walk)};
    EACH (operand, opened)
        if (operand->archive)
            describe_members(&builder, loader, &archives, *operand);
        else
            describe_file(&builder, loader, &none, operand->path);
    strings_append(arena, &trees->errors, builder.owners.errors);
    EACH (warning, trees->warnings)
        *warning = rename_paths(arena, trees->renames, *warning);
    return *trees;
}
