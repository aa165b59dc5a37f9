#include "trim/trim.h"

#include "trim/protect.h"
#include "trim/replace.h"

#include <stdlib.h>

/* A file under one of its names, which may differ in their $ORIGIN and in their rules. */
typedef struct {
    const Closure *closure;
    RuleSet set;
} View;

static size_t count_going(Removals removals) {
    size_t count = 0;
    EACH (removal, removals)
        count += removal->goes;
    return count;
}

/* What the wrapper would not try to drop under these rules, or would fail for having dropped. */
static Removals candidates_of(Arena *arena, const View *view) {
    Removals removals = unused_candidates(arena, view->closure, &view->set);
    const Rule *mode = rules_last(&view->set, RULE_BIT(RULE_AS_NEEDED));
    EACH (removal, removals) {
        bool required = rules_naming(&view->set, RULE_BIT(RULE_REQUIRE),
                                     matcher_names(view->set.matcher, removal->library));
        if (required || (mode && mode->value == AS_NEEDED_NEVER && !removal->forced))
            *removal = (Removal){removal->library, .code = "keep"};
    }
    return removals;
}

/* "patchelf --add-needed" can list a library twice, and pruning takes out every entry of a name. */
static void keep_repeated_entries(Removals removals) {
    EACH (removal, removals)
        EACH (other, removals)
            if (removal->goes && !other->goes && text_equal(removal->library, other->library))
                *removal = (Removal){removal->library, .code = "keep"};
}

static Removals plan_file(Arena *arena, const TrimTree *tree, const TreeFile *file, View *views) {
    Removals removals = candidates_of(arena, &views[0]);
    for (size_t name = 1; name < file->names.len; name++) {
        Removals others = candidates_of(arena, &views[name]);
        for (size_t i = 0; i < removals.len; i++)
            if (removals.at[i].goes && !others.at[i].forced)
                removals.at[i] = others.at[i];
    }
    /* An entry that comes back may lean on one that was to go with it. */
    size_t going = SIZE_MAX;
    while (going && going != count_going(removals)) {
        going = count_going(removals);
        for (size_t name = 0; name < file->names.len; name++)
            unused_settle(arena, views[name].closure, &views[name].set, removals);
        keep_repeated_entries(removals);
        if (going && going == count_going(removals))
            tree_protect(arena, tree, file, removals);
    }
    return removals;
}

static void add_result(Arena *arena, Trim *trim, const TreeFile *file, Removals removals) {
    static const char *const expected[] = {"used", "loader", "keep", "pin", NULL};
    Trimmed trimmed = {0};
    EACH (removal, removals) {
        if (removal->goes)
            strings_add_once(arena, &trimmed.dropped, removal->library);
        else if (!text_among(removal->code, expected))
            PUSH(arena, &trimmed.kept,
                 (Removal){removal->library, .code = removal->code,
                           .reason = text_copy(arena, removal->reason)});
    }
    EACH (path, file->paths) {
        trimmed.file = *path;
        if (trimmed.dropped.len || trimmed.kept.len)
            PUSH(arena, &trim->files, trimmed);
    }
    trim->checked += file->paths.len;
}

static void trim_file(Arena *scratch, const TrimTree *tree, const TreeFile *file, Trim *trim) {
    Arena *arena = tree->loader->store.arena;
    View *views = NEW_ARRAY(scratch, View, file->names.len);
    for (size_t i = 0; i < file->names.len; i++) {
        views[i] = (View){closure_load(scratch, tree->loader, file->names.at[i], file->binary),
                          tree_rules_for(scratch, tree, file, file->names.at[i])};
        /* The survey has reported it. */
        if (closure_problem(scratch, views[i].closure))
            return;
    }
    Removals removals = plan_file(scratch, tree, file, views);
    /* A pattern that hit a limit may have been a `keep`. */
    if (tree->rules->matcher.error.message)
        return;
    Error error = {.arena = scratch};
    if (count_going(removals) && !trim->dry_run &&
        !replace_pruned(scratch, file->real_paths, file->identity,
                        removal_pruning(scratch, views[0].closure, removals), &error)) {
        PUSH(arena, &trim->errors,
             text_format(arena, "%s is not trimmed: %s", file->paths.at[0], error.message));
        return;
    }
    add_result(arena, trim, file, removals);
    tree_update(tree, file, removals);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Trimmed *)a)->file, ((const Trimmed *)b)->file);
}

Trim trim_paths(Loader *loader, Rules *rules, Strings paths, bool dry_run) {
    TrimTree tree = tree_survey(loader, rules, paths);
    Trim trim = {dry_run, tree.static_files, .foreign = tree.foreign, .errors = tree.errors};
    EACH (file, tree.files) {
        Arena scratch = {0};
        if ((*file)->real_paths.len)
            trim_file(&scratch, &tree, *file, &trim);
        else
            strings_append(loader->store.arena, &trim.outside, (*file)->paths);
        arena_free(&scratch);
    }
    if (rules->matcher.error.message)
        PUSH(loader->store.arena, &trim.errors, rules->matcher.error.message);
    if (trim.files.len > 1)
        qsort(trim.files.at, trim.files.len, sizeof *trim.files.at, compare_names);
    return trim;
}
