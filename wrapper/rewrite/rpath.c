#include "rewrite/rpath.h"

#include "base/path.h"

/* Stubs must never be loaded, and libtool's directory is gone once the build is. */
static bool is_suitable(const char *dir, const char *sysroot) {
    return dir[0] == '/' && !strchr(dir, ':') && !platform_is_default_dir(dir) &&
           !(sysroot && !text_equal(sysroot, "/") && path_is_under(dir, sysroot)) &&
           !text_matches_any(dir, (const char *const[]){"*/stubs", "*/.libs", NULL});
}

Edits rpath_edits(Arena *arena, const Command *command, InputList needed, RpathContext context) {
    Strings lists = command_values(arena, command, ROLE_RPATH);
    Strings present = text_split(arena, strings_join(arena, lists, ":"), ":");
    EACH (entry, present)
        *entry = path_clean(arena, *entry);
    const char *sysroot = command_value(arena, command, ROLE_SYSROOT);
    const char *here = context.directory ? context.directory : ".";
    Edits edits = {0};
    EACH (entry, needed) {
        const Input *input = *entry;
        const char *dir = path_clean(arena, path_from(arena, here, path_dir(arena, input->path)));
        if (!input->policy.rpath_rule || input->on_system || strings_have(present, dir) ||
            !is_suitable(dir, sysroot ? path_clean(arena, sysroot) : NULL))
            continue;
        if (!edits.len && !lists.len && context.ld_run_path)
            PUSH(arena, &edits,
                 (Edit){EDIT_LINKER_LAST,
                        .text = text_format(arena, "-rpath=%s", context.ld_run_path),
                        .reason = "the linker ignores LD_RUN_PATH once it is given a run path"});
        PUSH(arena, &present, dir);
        PUSH(arena, &edits,
             (Edit){EDIT_LINKER_LAST, .text = text_format(arena, "-rpath=%s", dir),
                    .reason = text_format(arena, "\"add-rpath\" at %s names %s",
                                          input->policy.rpath_rule, input->name)});
    }
    return edits;
}
