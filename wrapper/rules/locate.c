/*
 * The search goes up from the working directory. At the top of a build it turns aside to the
 * source, and goes up from there until it would meet its own way:
 *
 *   build/lib  build  (src/project  src)  .  ..
 */
#include "base/json.h"
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "rules/rules.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { WINDOW = 4096, LARGEST_INFO = 1 << 20 };

static const char file_name[] = "asneeded.rules";

/*
 * The rest of the line that starts with `key`, which has a newline before it. Every compile comes
 * here, so the file goes through one small window and costs no fresh memory.
 */
static char *line_after(Arena *arena, const char *path, const char *key) {
    struct stat status;
    int fd = file_open(path, &status, &(Error){.arena = arena});
    if (fd < 0)
        return NULL;
    char window[WINDOW + 1];
    char *value = NULL;
    ssize_t got = WINDOW;
    for (off_t at = 0; !value && got == WINDOW && (got = pread(fd, window, WINDOW, at)) > 0;) {
        window[got] = '\0';
        const char *found = window;
        while (found && !text_after(found, key))
            found = strchr(found + 1, '\n');
        if (found && (found == window || got < WINDOW || strchr(found + 1, '\n')))
            value = text_slice(arena, found + strlen(key), strcspn(found + strlen(key), "\r\n"));
        const char *last_line = strrchr(window, '\n');
        at += last_line && last_line > window ? last_line - window : got;
    }
    close(fd);
    return value;
}

static const char *cmake_source(Arena *arena, const char *path) {
    return line_after(arena, path, "\nCMAKE_HOME_DIRECTORY:INTERNAL=");
}

static const char *autoconf_source(Arena *arena, const char *path) {
    char *quoted = line_after(arena, path, "\nsrcdir='");
    char *end = quoted ? strrchr(quoted, '\'') : NULL;
    if (end)
        *end = '\0';
    return quoted;
}

static const char *meson_source(Arena *arena, const char *dir) {
    Error error = {.arena = arena};
    Bytes text = {0};
    if (!file_read(arena, path_join(arena, dir, "meson-info.json"), LARGEST_INFO, &text, &error))
        return NULL;
    json_object *info = json_parse(text, &error);
    const char *source =
        json_text(arena, json_member(info, "directories", json_type_object), "source");
    json_object_put(info);
    return source;
}

static const struct {
    const char *entry; /* at the top of the build */
    const char *(*source)(Arena *arena, const char *path);
} records[] = {
    {"CMakeCache.txt", cmake_source},
    {"config.status", autoconf_source},
    {"meson-info", meson_source},
};

/* Whether this entry of `dir` is another user's, where everyone may make one. */
static bool is_planted(const char *dir, const char *path) {
    struct stat status;
    return !owner_is_user(path) && stat(dir, &status) == 0 && status.st_mode & S_IWOTH;
}

static const char *refuse(Error *error, const char *path, const char *rules) {
    error_set(error,
              "%s is another user's, in a directory that everyone may write; set ASNEEDED_RULES to "
              "%s to use those rules, or to nothing to go without",
              path, rules);
    return NULL;
}

static const char *rules_in(Arena *arena, const char *dir, const char *path, Error *error) {
    /* lstat: a dangling symlink is a fault to report, not a reason to go without rules. */
    struct stat status;
    if (lstat(path, &status) != 0)
        return NULL;
    if (!is_planted(dir, path))
        return path;
    path = file_absolute(arena, path);
    return refuse(error, path, path);
}

/* `build` is a real path, so only the steps that lead out of it need a look. */
static const char *real_source(Arena *arena, const char *build, const char *source) {
    const char *given = path_from(arena, build, source), *dir = path_clean(arena, given);
    /* Cleaning would take a symlink out of "link/../src". */
    if (!text_ends(dir, source + strspn(source, "./")))
        return file_real_path(arena, given);
    for (const char *step = dir; !path_is_under(build, step); step = path_dir(arena, step))
        if (file_link_target(arena, step) || errno != EINVAL)
            return file_real_path(arena, given);
    return dir;
}

static const char *rules_of_source(Arena *arena, const char *build, const char *source,
                                   Error *error) {
    const char *dir = real_source(arena, build, source);
    const char *found = NULL;
    for (; dir && !found && !error->message && !path_is_under(build, dir);
         dir = path_dir(arena, dir))
        found = rules_in(arena, dir, path_join(arena, dir, file_name), error);
    return found;
}

static const char *rules_of_build(Arena *arena, const char *dir, Error *error) {
    for (size_t i = 0; i < COUNT(records) && !error->message; i++) {
        const char *entry = path_join(arena, dir, records[i].entry);
        const char *source = file_exists(entry) ? records[i].source(arena, entry) : NULL;
        const char *found = source ? rules_of_source(arena, dir, source, error) : NULL;
        if (found)
            return is_planted(dir, entry) ? refuse(error, entry, found) : found;
    }
    return NULL;
}

const char *rules_locate(Arena *arena, Error *error) {
    const char *chosen = getenv("ASNEEDED_RULES");
    if (chosen)
        return *chosen ? chosen : NULL;
    const char *found = rules_in(arena, ".", file_name, error);
    if (found || error->message)
        return found;
    const char *dir = file_working_directory(arena);
    if (!dir)
        dir = environment_value("PWD");
    while (dir && dir[0] == '/' && !found && !error->message) {
        found = rules_of_build(arena, dir, error);
        dir = dir[1] ? path_dir(arena, dir) : NULL;
        if (dir && !found && !error->message)
            found = rules_in(arena, dir, path_join(arena, dir, file_name), error);
    }
    return found;
}
