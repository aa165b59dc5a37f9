/*
 * A command that makes no link is usually in order, as a make with nothing to do is. So a warning
 * needs evidence: a new dynamic file, although no link has reached a wrapper.
 */
#include "base/memory.h"
#include "base/text.h"
#include "elf/binary.h"
#include "os/environment.h"
#include "os/file.h"
#include "shims/shims.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_DIRECTORIES = 20000 };

static const char variable[] = "ASNEEDED_RUN";

/* The time is the symlink's own, which only making it again changes. */
static const char *link_stamp(Arena *arena, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return NULL;
    return text_format(arena, "%s %jd.%ld", file_identity(arena, &status),
                       (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void add_links(Watch *watch, const char *dir) {
    Strings names = {0};
    file_list(watch->arena, dir, &names);
    EACH (name, names) {
        const char *path = path_join(watch->arena, dir, *name);
        const char *stamp = link_stamp(watch->arena, path);
        if (stamp) {
            PUSH(watch->arena, &watch->links, path);
            PUSH(watch->arena, &watch->stamps, stamp);
        }
    }
}

Watch watch_start(Arena *arena, const char *shims) {
    /* A `run` above this one has nothing to add to what this one will say. */
    watch_note_link();
    Watch watch = {arena, .shims = shims};
    add_links(&watch, shims);
    add_links(&watch, intercept_directory(arena, shims));
    char *marker = text_format(arena, "%s/asneeded-run-XXXXXX",
                               file_absolute(arena, environment_temporary_dir()));
    struct stat status;
    if (mkdtemp(marker) && stat(marker, &status) == 0) {
        watch.marker = marker;
        watch.start = status.st_mtim;
    }
    environment_set(arena, variable, watch.marker);
    return watch;
}

void watch_note_link(void) {
    const char *marker = environment_value(variable);
    if (marker && text_after(path_base(marker), "asneeded-run-"))
        rmdir(marker);
}

bool watch_lost_shims(const Watch *watch) {
    for (size_t i = 0; i < watch->links.len; i++)
        if (!text_equal(link_stamp(watch->arena, watch->links.at[i]), watch->stamps.at[i]))
            return true;
    return false;
}

bool watch_end(const Watch *watch) {
    return !watch->marker || rmdir(watch->marker) != 0;
}

typedef struct {
    const Watch *watch;
    Strings dirs;  /* those that have been read, and then those that are still to be */
    Strings fresh; /* the paths of new files */
    Strings old;   /* the names of all others */
} OutputScan;

static bool is_new(const OutputScan *scan, const struct stat *status) {
    struct timespec start = scan->watch->start, time = status->st_mtim;
    return time.tv_sec != start.tv_sec ? time.tv_sec > start.tv_sec : time.tv_nsec >= start.tv_nsec;
}

/* A linker makes a new file, which changes the directory. Other directories need no stat calls. */
static void read_directory(OutputScan *scan, const char *path) {
    static const char *const hold_probes[] = {"CMakeFiles", "meson-private", NULL};
    Arena *arena = scan->watch->arena;
    struct stat status;
    DIR *dir = stat(path, &status) == 0 ? opendir(path) : NULL;
    bool changed = dir && is_new(scan, &status);
    for (const struct dirent *entry = NULL; dir && (entry = readdir(dir));) {
        const char *name = entry->d_name;
        if (name[0] == '.' || text_among(name, hold_probes))
            continue;
        bool looked = (changed || entry->d_type == DT_UNKNOWN) &&
                      lstat(path_join(arena, path, name), &status) == 0;
        if (looked ? S_ISDIR(status.st_mode) : entry->d_type == DT_DIR)
            PUSH(arena, &scan->dirs, path_join(arena, path, name));
        else if (!looked || !is_new(scan, &status))
            PUSH(arena, &scan->old, text_copy(arena, name));
        else if (S_ISREG(status.st_mode) && status.st_mode & S_IXUSR)
            PUSH(arena, &scan->fresh, path_join(arena, path, name));
    }
    if (dir)
        closedir(dir);
}

const char *watch_new_output(const Watch *watch, Strings command, bool *complete) {
    Arena *arena = watch->arena;
    OutputScan scan = {watch, .dirs = strings_of(arena, ".")};
    /* As in "scons -C ../project". */
    for (size_t i = 1; i < command.len; i++)
        if (text_equal(command.at[i - 1], "-C") && file_is_directory(command.at[i]))
            PUSH(arena, &scan.dirs, command.at[i]);
    for (size_t i = 0; i < scan.dirs.len && i < MOST_DIRECTORIES; i++)
        read_directory(&scan, scan.dirs.at[i]);
    *complete = scan.dirs.len <= MOST_DIRECTORIES;
    Map old = {0};
    for (size_t i = 0; scan.fresh.len && i < scan.old.len; i++)
        map_add(arena, &old, scan.old.at[i], NULL);
    strings_sort(scan.fresh);
    /* A file with the name of an older one is taken for a copy, such as "make install" makes. */
    EACH (path, scan.fresh)
        if (!map_has(&old, path_base(*path)) && binary_is_dynamic(binary_read(arena, *path, false)))
            return path_clean(arena, *path);
    return NULL;
}
