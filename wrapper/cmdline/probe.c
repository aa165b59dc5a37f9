#include "cmdline/probe.h"

#include "base/path.h"

static const char *const probe_names[] = {"conftest*", "libconftest*", "cmTC_*", "libcmTC_*", NULL};

static const char *const probe_paths[] = {
    "*/conftest.dir/*",
    "*/CMakeFiles/*/CompilerId*/*",
    "*/CMakeFiles/CMakeScratch/*",
    "*/CMakeFiles/CMakeTmp/*",
    "*/CMakeFiles/_CMakeLTOTest-*/*",
    "*/CMakeFiles/FortranCInterface/*",
    "*/meson-private/*",
    "*/.conf_check_*/*",
    "*/.sconf_temp/*",
    NULL,
};

static bool is_probe_file(Arena *arena, const char *path, const char *directory) {
    return text_matches_any(path_base(path), probe_names) ||
           text_matches_any(path_clean(arena, path_from(arena, directory ? directory : "/", path)),
                            probe_paths);
}

bool command_is_probe(Arena *arena, const Command *command, const char *directory) {
    if (is_probe_file(arena, command->output, directory))
        return true;
    if (command->output_named)
        return false;
    EACH (item, command->line.items)
        if (item_is_object(item) && is_probe_file(arena, item->value, directory))
            return true;
    return false;
}
