#include "base/text.h"
#include "cmdline/command.h"

/* autoconf and libtool; CMake; zlib; qemu. */
static const char *const probe_names[] = {
    "conftest*",   "libconftest*", "cmTC_*",      "libcmTC_*",
    "ztest[0-9]*", "qemu-conf.*",  "qemu-conf-*", NULL,
};

static const char *const probe_paths[] = {
    "*/conftest.dir/*",
    "*/CMakeFiles/*/CompilerId*/*",
    "*/CMakeFiles/CMakeScratch/*",
    "*/CMakeFiles/CMakeTmp/*",
    "*/CMakeFiles/_CMakeLTOTest-*/*",
    "*/CMakeFiles/FortranCInterface/*",
    "*/CMakeFiles/hdf5/*",
    "*/meson-private/*",
    "*/.conf_check_*/*",   /* waf */
    "*/.sconf_temp/*",     /* scons */
    "*/objs/autotest",     /* nginx */
    "*/ffconf.*",          /* ffmpeg */
    "*/go-link-*/a.out",   /* Go, trying a linker flag */
    "*/go-build*/_cgo_.o", /* Go, learning which libraries to import */
    NULL,
};

static bool is_probe_file(Arena *arena, const char *name, const char *directory) {
    static const char dist[] = "/meson-private/dist-build";
    const char *path = path_clean(arena, path_from(arena, directory ? directory : "/", name));
    /* "meson dist" makes a whole build there, with probes and real outputs of its own. */
    const char *inner = strstr(path, dist);
    return text_matches_any(path_base(path), probe_names) ||
           text_matches_any(inner ? inner + strlen(dist) : path, probe_paths);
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
