/* tree, why and snapshot: the commands that describe files without judging them. */
#include "audit/audit.h"
#include "audit/snapshot.h"
#include "audit/tree.h"
#include "audit/why.h"
#include "base/path.h"
#include "commands/commands.h"
#include "commands/usage.h"

/* Returns false if the file cannot be described at all. */
static bool load_tree(Loader *loader, const char *file, Tree *tree, Strings *errors) {
    Arena *arena = loader->store.arena;
    const Binary *binary = store_binary(&loader->store, file);
    if (!binary || binary_is_unjudgeable(binary, true)) {
        PUSH(arena, errors,
             text_format(arena, "%s %s", file, binary ? binary->problem : "does not exist"));
        return false;
    }
    *tree =
        (Tree){file, binary_is_dynamic(binary) ? closure_load(arena, loader, file, binary) : NULL};
    const char *problem = tree->closure ? closure_problem(arena, tree->closure) : NULL;
    if (problem)
        strings_add_once(arena, errors, problem);
    return true;
}

int command_tree(Arena *arena, Strings args) {
    static const Usage usage = {"tree FILE...", LOADER_OPTIONS, tree_formats, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Trees trees = {0};
    Strings errors = {0};
    EACH (file, options.operands) {
        Tree tree;
        if (load_tree(&options.loader, *file, &tree, &errors))
            PUSH(arena, &trees, tree);
    }
    return usage_finish(arena, &options, &trees, errors, 0);
}

static bool find_libraries(Arena *arena, Why *why, Error *error) {
    Matcher matcher = {.error.arena = arena};
    const char *regex = text_after(why->wanted, "re:");
    Pattern pattern = {regex ? regex : library_pattern(arena, path_base(why->wanted)),
                       .origin = why->wanted};
    if (!pattern_compile(&matcher, &pattern, regex, error))
        return false;
    for (size_t i = 0; why->closure && i < why->closure->order.len; i++) {
        Loaded *library = why->closure->order.at[i];
        if (library->parent && patterns_match(&matcher, (Patterns){&pattern, 1, 1},
                                              library_names(arena, library->name)))
            PUSH(arena, &why->libraries, library);
    }
    error->message = matcher.error.message;
    return !error->message;
}

int command_why(Arena *arena, Strings args) {
    static const Usage usage = {"why FILE LIB", LOADER_OPTIONS, why_formats, 2, 2, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    options.loader.store.with_symbols = true;
    Strings errors = {0};
    Tree tree;
    if (!load_tree(&options.loader, options.operands.at[0], &tree, &errors))
        return usage_finish(arena, &options, NULL, errors, 0);
    Why why = {tree.file, options.operands.at[1], tree.closure, {0}};
    Error error = {.arena = arena};
    if (!find_libraries(arena, &why, &error))
        PUSH(arena, &errors, error.message);
    return usage_finish(arena, &options, error.message ? NULL : &why, errors, 0);
}

int command_snapshot(Arena *arena, Strings args) {
    static const Usage usage = {"snapshot PATH...", "", NULL, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Store *store = &options.loader.store;
    Walk walk = walk_paths(arena, NULL, options.operands);
    store_preload(store, walk.files.at, walk.files.len);
    Snapshot snapshot = {0};
    EACH (file, walk.files) {
        const Binary *binary = store_binary(store, file->path);
        if (binary_is_dynamic(binary))
            PUSH(arena, &snapshot, (SnapshotEntry){file->relative, binary_needed(arena, binary)});
        else if (binary_is_unjudgeable(binary, file->named))
            PUSH(arena, &walk.errors, text_format(arena, "%s %s", file->path, binary->problem));
    }
    options.format = &snapshot_format;
    return usage_finish(arena, &options, &snapshot, walk.errors, 0);
}
