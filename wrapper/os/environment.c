#include "os/environment.h"

#include "os/file.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void environment_set(Arena *arena, const char *name, const char *value) {
    /* setenv would start malloc, which a compile does without. */
    if (value)
        putenv(text_concat(arena, text_concat(arena, name, "="), value));
    else
        unsetenv(name);
}

bool environment_flag(const char *name) {
    const char *value = environment_value(name);
    return value && !text_equal(value, "0");
}

Strings environment_dirs(Arena *arena, const char *name) {
    const char *value = environment_value(name);
    Strings dirs = value ? text_split(arena, value, ":") : (Strings){0};
    EACH (dir, dirs)
        if (!**dir)
            *dir = ".";
    return dirs;
}

const char *environment_temporary_dir(void) {
    const char *dir = environment_value("TMPDIR");
    return dir ? dir : "/tmp";
}

const char *environment_invoked_path(void) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval returns addresses as numbers */
    const char *path = (const char *)getauxval(AT_EXECFN);
    return path ? path : "";
}

const char *environment_program(Arena *arena) {
    /* A process's first look into /proc is slow enough to show in every compile. */
    const char *path = file_follow(arena, environment_invoked_path());
    return path ? path : file_real_path(arena, "/proc/self/exe");
}

bool environment_is_terminal(int fd) {
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

bool environment_wants_colour(int fd) {
    return environment_is_terminal(fd) && !environment_value("NO_COLOR");
}
