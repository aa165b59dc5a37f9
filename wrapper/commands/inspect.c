/* tree, why and snapshot: the commands that describe files without judging them. */
#include "base/path.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "host/environment.h"
#include "report/snapshot.h"
#include "report/tree.h"
#include "report/why.h"
#include "rules/audit.h"

#include <unistd.h>

/* Returns false if the file cannot be described at all. */
static bool load_tree(Loader *loader, const char *file, Tree *tree, Strings *errors) {
    Arena *arena = loader->store.arena;
    const Object *object = store_object(&loader->store, file);
    if (!object || object_is_unjudgeable(object, true)) {
        PUSH(arena, errors,
             text_format(arena, "%s %s", file, object ? object->problem : "does not exist"));
        return false;
    }
    *tree =
        (Tree){file, object_is_dynamic(object) ? closure_load(arena, loader, file, object) : NULL};
    const char *problem = tree->closure ? audit_closure_problem(tree->closure) : NULL;
    if (problem)
        strings_add_once(arena, errors, problem);
    return true;
}

int command_tree(Arena *arena, Strings args) {
    static const Usage usage = {"tree FILE...", LOADER_OPTIONS, "text json dot", 1,
                                SIZE_MAX,       false};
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
    Buffer out = {.arena = arena};
    if (options.format == FORMAT_JSON)
        write_trees_json(&out, trees);
    else if (options.format == FORMAT_DOT)
        write_trees_dot(&out, trees);
    else
        write_trees(&out, trees, environment_wants_colour(STDOUT_FILENO));
    return usage_finish(&out, errors, 0);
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
    static const Usage usage = {"why FILE LIB", LOADER_OPTIONS, "text json", 2, 2, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    options.loader.store.with_symbols = true;
    Strings errors = {0};
    Buffer out = {.arena = arena};
    Tree tree;
    if (!load_tree(&options.loader, options.operands.at[0], &tree, &errors))
        return usage_finish(&out, errors, 0);
    Why why = {tree.file, options.operands.at[1], tree.closure, {0}};
    Error error = {.arena = arena};
    if (!find_libraries(arena, &why, &error))
        PUSH(arena, &errors, error.message);
    else if (options.format == FORMAT_JSON)
        write_why_json(&out, &why);
    else
        write_why(&out, &why);
    return usage_finish(&out, errors, 0);
}

int command_snapshot(Arena *arena, Strings args) {
    static const Usage usage = {"snapshot PATH...", "", "", 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Store *store = &options.loader.store;
    Walk walk = walk_paths(arena, NULL, options.operands);
    store_preload(store, walk.files.at, walk.files.len);
    Snapshot snapshot = {0};
    EACH (file, walk.files) {
        const Object *object = store_object(store, file->path);
        if (object_is_dynamic(object))
            PUSH(arena, &snapshot, (SnapshotEntry){file->relative, object_needed(arena, object)});
        else if (object_is_unjudgeable(object, file->named))
            PUSH(arena, &walk.errors, text_format(arena, "%s %s", file->path, object->problem));
    }
    Buffer out = {.arena = arena};
    write_snapshot(&out, snapshot);
    return usage_finish(&out, walk.errors, 0);
}
