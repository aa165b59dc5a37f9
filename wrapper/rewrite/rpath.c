#include "rewrite/rpath.h"

#include "base/path.h"
#include "os/file.h"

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

static const char *why_unsuitable(const char *dir) {
    if (text_equal(path_base(dir), "stubs"))
        return "stubs must never be loaded";
    return dir[0] != '/' || strchr(dir, ':') ? "a run path cannot hold that name" : NULL;
}

Edits rpath_additions(Arena *arena, const Command *command, InputList needed, RpathContext context,
                      Strings *warnings) {
    Strings lists = command_values(arena, command, ROLE_RPATH);
    Strings present = text_split(arena, strings_join(arena, lists, ":"), ":");
    EACH (entry, present)
        *entry = path_clean(arena, *entry);
    const char *sysroot = command_value(arena, command, ROLE_SYSROOT);
    const char *here = context.directory ? context.directory : ".";
    Edits edits = {0};
    EACH (entry, needed) {
        const Input *input = *entry;
        const Rule *rule = rpath_rule(arena, context.set, input);
        const char *dir = path_clean(arena, path_from(arena, here, holding_dir(arena, input)));
        if (!rule || strings_have(present, dir) ||
            needs_no_entry(dir, sysroot ? path_clean(arena, sysroot) : NULL))
            continue;
        PUSH(arena, &present, dir);
        if (why_unsuitable(dir)) {
            PUSH(arena, warnings,
                 text_format(arena, "\"add-rpath\" at %s adds nothing for %s, which is in %s: %s",
                             rule->origin, input->name, dir, why_unsuitable(dir)));
            continue;
        }
        if (!edits.len && !lists.len && context.ld_run_path)
            PUSH(arena, &edits,
                 (Edit){EDIT_LINKER_LAST,
                        .text = text_format(arena, "-rpath=%s", context.ld_run_path),
                        .reason = "the linker ignores LD_RUN_PATH once it is given a run path"});
        PUSH(arena, &edits,
             (Edit){EDIT_LINKER_LAST, .text = text_format(arena, "-rpath=%s", dir),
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
