#include "trim/protect.h"

#include "base/path.h"
#include "loader/runtime.h"

/* One process, with the file as it is and as it would be. */
typedef struct {
    const Closure *before, *after;
    const Loaded *file; /* in `before`; NULL if an earlier drop has taken it out of this process */
} Outlook;

static Outlook outlook_of(Arena *arena, const TrimTree *tree, Process process, const TreeFile *file,
                          Removals removals) {
    Outlook outlook = {.before = tree_load(arena, tree, process)};
    EACH (loaded, outlook.before->order)
        if ((*loaded)->found.binary == file->binary && (*loaded)->needs.len == removals.len)
            outlook.file = *loaded;
    Dependencies all = file->binary->dependencies;
    file->binary->dependencies = tree_remaining(arena, file, removals);
    outlook.after = tree_load(arena, tree, process);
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

static bool protect_process(Arena *arena, const TrimTree *tree, Process process,
                            const TreeFile *file, Removals removals) {
    Arena scratch = {0};
    Outlook outlook = outlook_of(&scratch, tree, process, file, removals);
    Change change = {0};
    if (outlook.file) {
        RuleSet set = tree_rules_for(&scratch, tree, process.root, process.path);
        bool *unwanted = NEW_ARRAY(&scratch, bool, outlook.before->order.len);
        for (size_t i = 0; i < removals.len; i++)
            if (removals.at[i].forced)
                mark_tree(unwanted, outlook.file->needs.at[i]);
        change =
            change_between(&scratch, outlook.before, outlook.after,
                           (Assurances){unused_inert(&scratch, outlook.before, &set), unwanted});
    }
    if (change.code) {
        change.reason = text_format(arena, "when %s is loaded, %s", process.path, change.reason);
        keep_for(&scratch, outlook, removals, change);
    }
    arena_free(&scratch);
    return change.code;
}

static bool leaves(Outlook outlook, const Loaded *library) {
    return !map_has(&outlook.after->by_name, library->name);
}

/* The loader takes a library that the host has loaded, and does not search for it again. */
static Change lost_plugin_need(Arena *arena, const TrimTree *tree, Outlook outlook,
                               const Loaded *library) {
    const PluginNeeds *needs = map_get(&tree->plugin_needs, library->name);
    const Binary *binary = library->found.binary;
    if (!needs || !leaves(outlook, library))
        return (Change){0};
    EACH (need, *needs)
        if (need->library != binary && target_equal(need->plugin->binary->target, binary->target))
            return (Change){"place",
                            text_format(arena,
                                        "%s may be a plugin that needs %s, and finds %s by itself",
                                        need->plugin->paths.at[0], library->name,
                                        need->library ? "another" : "none"),
                            library};
    return (Change){0};
}

/* Whether a plugin gets this definition of the library's, and would not afterwards. */
static bool loses_definition(Outlook outlook, const Loaded *library, const Symbol *symbol) {
    Symbol reference = {symbol->name, NULL, symbol->hash, 0};
    Binding was = binding_resolve(outlook.before, outlook.before->subject, &reference);
    Binding now = binding_resolve(outlook.after, outlook.after->subject, &reference);
    if (!now.provider)
        return leaves(outlook, library);
    return was.provider == library && now.provider->found.binary != library->found.binary &&
           !change_are_twins(was, now);
}

static Change lost_plugin_import(Arena *arena, const TrimTree *tree, Outlook outlook,
                                 const Loaded *library) {
    /* libitm refers weakly to libgcc_s and libstdc++, only to serve a process that uses them. */
    bool weak_counts = !runtime_is_any(library);
    EACH (symbol, loaded_symbols(library)->all) {
        if (!(symbol->flags & SYMBOL_DEFINED))
            continue;
        const TreeFile *plugin = map_get(&tree->plugin_imports, symbol->name);
        if (!plugin && weak_counts)
            plugin = map_get(&tree->weak_imports, symbol->name);
        if (plugin && loses_definition(outlook, library, symbol))
            return (Change){
                "binding",
                text_format(arena, "%s may be a plugin that takes %s from %s without needing it",
                            plugin->paths.at[0], symbol->name, path_base(library->name)),
                library};
    }
    return (Change){0};
}

static void protect_plugins(Arena *arena, const TrimTree *tree, const TreeFile *file,
                            Removals removals) {
    Process own = {file, file->paths.at[0], tree->loader->library_path};
    Outlook outlook = outlook_of(arena, tree, own, file, removals);
    if (!outlook.file)
        return;
    bool *affected = NEW_ARRAY(arena, bool, outlook.before->order.len);
    for (size_t i = 0; i < removals.len; i++)
        if (removals.at[i].goes)
            mark_tree(affected, outlook.file->needs.at[i]);
    EACH (library, outlook.before->order) {
        /* Whatever loads a plugin has libc. */
        if (!affected[(*library)->position] || !loaded_symbols(*library) ||
            runtime_is_libc(*library))
            continue;
        Change change = lost_plugin_import(arena, tree, outlook, *library);
        if (!change.code)
            change = lost_plugin_need(arena, tree, outlook, *library);
        if (change.code) {
            keep_for(arena, outlook, removals, change);
            return;
        }
    }
}

void tree_protect(Arena *arena, const TrimTree *tree, const TreeFile *file, Removals removals) {
    EACH (process, file->processes)
        if (protect_process(arena, tree, *process, file, removals))
            return;
    protect_plugins(arena, tree, file, removals);
}
