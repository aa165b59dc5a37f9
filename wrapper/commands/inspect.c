/* tree, why and snapshot: the commands that describe files without judging them. */
#include "audit/snapshot.h"
#include "audit/why.h"
#include "audit/why_formats.h"
#include "base/path.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "host/file.h"
#include "report/message.h"

typedef struct {
    Arena *arena;
    Options options;
    Owners owners;
    Strings errors, warnings;
} Inquiry;

static bool start(Arena *arena, const Usage *usage, Strings args, Inquiry *inquiry) {
    *inquiry = (Inquiry){.arena = arena, .owners.arena = arena};
    bool parsed = usage_parse(arena, usage, args, &inquiry->options);
    inquiry->owners.sysroot = inquiry->options.loader.store.sysroot;
    return parsed;
}

static int finish(Inquiry *inquiry, const void *result) {
    EACH (warning, inquiry->warnings)
        say(inquiry->arena, LEVEL_WARNING, "%s", *warning);
    strings_append(inquiry->arena, &inquiry->errors, inquiry->owners.errors);
    return usage_finish(inquiry->arena, &inquiry->options, result, inquiry->errors, 0);
}

/* Returns false if the file cannot be described at all. */
static bool load_tree(Inquiry *inquiry, const char *file, Tree *tree) {
    Arena *arena = inquiry->arena;
    Loader *loader = &inquiry->options.loader;
    const Binary *binary = store_binary(&loader->store, file);
    if (!binary || binary_is_unjudgeable(binary, true)) {
        PUSH(arena, &inquiry->errors,
             text_format(arena, "%s %s", file, binary ? binary->problem : "does not exist"));
        return false;
    }
    *tree = (Tree){.file = file};
    if (!binary_is_dynamic(binary))
        return true;
    const Closure *closure = tree->closure = closure_load(arena, loader, file, binary);
    const char *problem = closure_problem(arena, closure);
    if (problem)
        strings_add_once(arena, &inquiry->errors, problem);
    tree->packages = NEW_ARRAY(arena, const char *, closure->order.len);
    EACH (loaded, closure->order)
        if ((*loaded)->parent)
            tree->packages[(*loaded)->position] =
                owners_name(&inquiry->owners, (*loaded)->found.path);
    tree->deferred = deferred_list(arena, closure, &inquiry->owners, &inquiry->warnings);
    return true;
}

int command_tree(Arena *arena, Strings args) {
    static const Usage usage = {"tree FILE...", LOADER_OPTIONS, tree_formats, 1, SIZE_MAX, false};
    Inquiry inquiry;
    if (!start(arena, &usage, args, &inquiry))
        return EXIT_TROUBLE;
    Trees trees = {0};
    EACH (file, inquiry.options.operands) {
        Tree tree;
        if (load_tree(&inquiry, *file, &tree))
            PUSH(arena, &trees, tree);
    }
    return finish(&inquiry, &trees);
}

int command_why(Arena *arena, Strings args) {
    static const Usage usage = {"why FILE LIB", LOADER_OPTIONS, why_formats, 2, 2, false};
    Inquiry inquiry;
    if (!start(arena, &usage, args, &inquiry))
        return EXIT_TROUBLE;
    inquiry.options.loader.store.with_symbols = true;
    Strings operands = inquiry.options.operands;
    Tree tree;
    if (!load_tree(&inquiry, operands.at[0], &tree))
        return finish(&inquiry, NULL);
    Why why;
    Error error = {.arena = arena};
    if (why_ask(arena, &tree, operands.at[1], &why, &error))
        return finish(&inquiry, &why);
    PUSH(arena, &inquiry.errors, error.message);
    return finish(&inquiry, NULL);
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
            PUSH(arena, &snapshot,
                 (SnapshotEntry){path_clean(arena, file_absolute(arena, file->path)),
                                 file->relative, binary_needed(arena, binary)});
        else if (binary_is_unjudgeable(binary, file->named))
            PUSH(arena, &walk.errors, text_format(arena, "%s %s", file->path, binary->problem));
    }
    options.format = &snapshot_format;
    return usage_finish(arena, &options, &snapshot, walk.errors, 0);
}
