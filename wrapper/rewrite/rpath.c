#include "base/text.h"
#include "os/file.h"
#include "rewrite/libraries.h"

const Rule *rpath_rule(Arena *arena, const RuleSet *set, const Input *input) {
    return set->kinds & RULE_BIT(RULE_ADD_RPATH) && input->kind == INPUT_SHARED
               ? rules_naming(set, RULE_BIT(RULE_ADD_RPATH), input_names(arena, input))
               : NULL;
}

/* The loader finds these by itself, and libtool writes the run path for its own directory. */
static bool needs_no_entry(const char *dir, const char *sysroot) {
    return platform_is_default_dir(dir) || text_equal(path_base(dir), ".libs") ||
           (sysroot && !text_equal(sysroot, "/") && path_is_under(dir, sysroot));
}

/* gcc's libgfortran.so is a symlink to the directory that has the SONAME. */
static const char *holding_dir(Arena *arena, const Input *input) {
    const char *dir = path_dir(arena, input->path);
    const char *file = input->binary->soname && !file_exists(path_join(arena, dir, input->name))
                           ? file_real_path(arena, input->path)
                           : NULL;
    const char *other = file ? path_dir(arena, file) : NULL;
    return other && file_exists(path_join(arena, other, input->name)) ? other : dir;
}

/*
 * CMake and meson give a file a run path for the build tree, and take their own entries out again
 * when they install it. An entry of ours has to be there afterwards too.
 */
typedef struct {
    const char *top; /* of the build tree; NULL if nothing will edit this file's run path */
    bool meson;
    const char *list; /* the -rpath that CMake will replace, which ends with its padding */
} Installer;

static Installer installer_of(Arena *arena, Strings lists, const char *here) {
    if (file_is_directory(path_join(arena, here, "meson-private")))
        return (Installer){here, .meson = true};
    Installer cmake = {0};
    EACH (list, lists)
        cmake.list = text_ends(*list, ":") ? *list : cmake.list;
    for (const char *dir = here; cmake.list && !cmake.top && dir[0] == '/' && dir[1];
         dir = path_dir(arena, dir))
        cmake.top = file_exists(path_join(arena, dir, "CMakeCache.txt")) ? dir : NULL;
    return cmake.top ? cmake : (Installer){0};
}

static bool has_entry(Arena *arena, const char *list, const char *dir) {
    Strings entries = text_split(arena, list, ":");
    EACH (entry, entries)
        if (text_equal(path_clean(arena, *entry), dir))
            return true;
    return false;
}

/* The project's own libraries move when they are installed, so their entries have to go. */
static bool has_lasting_entry(Arena *arena, Strings lists, Installer installer, const char *dir) {
    bool own = installer.top && path_is_under(dir, installer.top);
    EACH (list, lists)
        if ((own || !(installer.meson || *list == installer.list)) && has_entry(arena, *list, dir))
            return true;
    return false;
}

/* A library of the line of which `dir` has another copy, or NULL. */
static const char *shadowed_by(Arena *arena, const Inputs *inputs, const char *dir) {
    EACH (input, inputs->all) {
        const char *copy = input->kind == INPUT_SHARED ? path_join(arena, dir, input->name) : NULL;
        if (copy && file_exists(copy) && !file_is_same(copy, input->path))
            return input->name;
    }
    return NULL;
}

/*
 * With one colon of padding, CMake may be going to replace its list by nothing. It then leaves
 * ":DIR" of "LIST:DIR", and the empty entry is the working directory. So there, DIR goes first.
 */
static bool must_come_first(Installer installer) {
    return installer.list && !text_ends(installer.list, "::");
}

static const char *why_not_addable(Arena *arena, const Inputs *inputs, Installer installer,
                                   const char *dir) {
    if (text_equal(path_base(dir), "stubs"))
        return "stubs must never be loaded";
    if (dir[0] != '/' || strchr(dir, ':'))
        return "a run path cannot hold that name";
    const char *hidden = must_come_first(installer) ? shadowed_by(arena, inputs, dir) : NULL;
    return hidden ? text_format(arena,
                                "it has another %s, which would be loaded in the build tree; put "
                                "it in CMAKE_INSTALL_RPATH",
                                hidden)
                  : NULL;
}

Edits rpath_additions(Arena *arena, const Command *command, InputList needed, RpathContext context,
                      Strings *warnings) {
    Edits edits = {0};
    if (!(context.set->kinds & RULE_BIT(RULE_ADD_RPATH)))
        return edits;
    Strings lists = command_values(arena, command, ROLE_RPATH);
    const char *sysroot = command_value(arena, command, ROLE_SYSROOT);
    const char *here = context.directory ? context.directory : ".";
    Installer installer = installer_of(arena, lists, here);
    Strings done = {0};
    EACH (entry, needed) {
        const Input *input = *entry;
        const Rule *rule = rpath_rule(arena, context.set, input);
        const char *dir = path_clean(arena, path_from(arena, here, holding_dir(arena, input)));
        if (!rule || strings_have(done, dir) || has_lasting_entry(arena, lists, installer, dir) ||
            needs_no_entry(dir, sysroot ? path_clean(arena, sysroot) : NULL))
            continue;
        PUSH(arena, &done, dir);
        const char *obstacle = why_not_addable(arena, context.inputs, installer, dir);
        if (obstacle) {
            PUSH(arena, warnings,
                 text_format(arena, "\"add-rpath\" at %s adds nothing for %s, which is in %s: %s",
                             rule->origin, input->name, dir, obstacle));
            continue;
        }
        if (!edits.len && !lists.len && context.ld_run_path)
            PUSH(arena, &edits,
                 (Edit){EDIT_LINKER_LAST,
                        .text = text_format(arena, "-rpath=%s", context.ld_run_path),
                        .reason = "the linker ignores LD_RUN_PATH once it is given a run path"});
        /* GNU ld leaves out a later copy of an entry, and meson removes all copies of its own. */
        bool respelt =
            !must_come_first(installer) && has_entry(arena, strings_join(arena, lists, ":"), dir);
        PUSH(arena, &edits,
             (Edit){must_come_first(installer) ? EDIT_LINKER_FIRST : EDIT_LINKER_LAST,
                    .text = text_format(arena, "-rpath=%s%s", dir, respelt ? "/" : ""),
                    .reason = text_format(arena, "\"add-rpath\" at %s names %s", rule->origin,
                                          input->name)});
    }
    return edits;
}

const Rule *rpath_dropping(const RuleSet *set, const char *entry) {
    return rules_naming(set, RULE_BIT(RULE_DROP_RPATH), (Strings){&entry, 1, 1});
}

/* Adds the edits for one -rpath. `edit` names its place on the line. */
static void remove_entries(Arena *arena, const RuleSet *set, const char *list, Edit edit,
                           Edits *edits) {
    Strings entries = text_split(arena, list, ":");
    Strings kept = {0};
    EACH (entry, entries) {
        const Rule *rule = rpath_dropping(set, *entry);
        if (!rule) {
            PUSH(arena, &kept, *entry);
            continue;
        }
        edit.reason = text_format(arena, "\"drop-rpath\" at %s names %s", rule->origin, *entry);
        if (**entry)
            PUSH(arena, edits,
                 (Edit){EDIT_LINKER_LAST, .text = text_format(arena, "-rpath-link=%s", *entry),
                        .reason = "GNU ld may still need it to find what the libraries need"});
    }
    if (!edit.reason)
        return;
    edit.text =
        text_format(arena, "%s-rpath=%s", edit.item ? "" : "-Wl,", strings_join(arena, kept, ":"));
    if (edit.item)
        edit.kind = kept.len ? EDIT_SUBSTITUTE : EDIT_DELETE;
    else
        edit.kind = kept.len ? EDIT_REPLACE : EDIT_REMOVE;
    PUSH(arena, edits, edit);
}

Edits rpath_removals(Arena *arena, const Command *command, const RuleSet *set) {
    Edits edits = {0};
    if (!(set->kinds & RULE_BIT(RULE_DROP_RPATH)))
        return edits;
    EACH (argument, command->arguments)
        if (argument->option.role == ROLE_RPATH)
            remove_entries(arena, set, argument->option.value, (Edit){.argument = argument},
                           &edits);
    EACH (item, command->line.items)
        if (item->role == ROLE_RPATH)
            remove_entries(arena, set, item->value, (Edit){.item = item}, &edits);
    return edits;
}
