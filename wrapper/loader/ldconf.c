#include "loader/ldcache.h"

#include "base/path.h"
#include "os/file.h"
#include "os/sysroot.h"

#include <fnmatch.h>

enum { LARGEST_FILE = 1 << 20 };

typedef struct {
    Store *store;
    Map read; /* files, by their real paths, since they may include each other */
    Strings dirs;
} ConfigReader;

static void read_file(ConfigReader *reader, const char *path);

static void include(ConfigReader *reader, const char *from, const char *glob) {
    Store *store = reader->store;
    glob = path_from(store->arena, path_dir(store->arena, from),
                     sysroot_place(store->arena, store->sysroot, glob));
    const char *dir = path_dir(store->arena, glob);
    Strings names = overlay_list(store_overlay(store), dir);
    EACH (name, names)
        if (fnmatch(path_base(glob), *name, FNM_PERIOD) == 0)
            read_file(reader, path_join(store->arena, dir, *name));
}

static void read_line(ConfigReader *reader, const char *path, const char *line) {
    Arena *arena = reader->store->arena;
    line += strspn(line, " \t");
    size_t len = strcspn(line, "#");
    while (len && strchr(" \t\r", line[len - 1]))
        len--;
    line = text_slice(arena, line, len);
    Strings words = text_split(arena, line, " \t");
    if (line[0] == '/')
        PUSH(arena, &reader->dirs, sysroot_place(arena, reader->store->sysroot, line));
    else if (text_equal(words.at[0], "include"))
        for (size_t i = 1; i < words.len; i++)
            include(reader, path, words.at[i]);
}

static void read_file(ConfigReader *reader, const char *path) {
    Arena *arena = reader->store->arena;
    const char *real = store_real_path(reader->store, path);
    Bytes text = {0};
    if (!real || !map_add(arena, &reader->read, real, NULL) ||
        !file_read(arena, real, LARGEST_FILE, &text, &(Error){.arena = arena}))
        return;
    Strings lines = text_split(arena, text.data, "\n");
    EACH (line, lines)
        read_line(reader, path, *line);
}

Strings ldconf_dirs(Store *store, const char *cache) {
    ConfigReader reader = {.store = store};
    read_file(&reader, path_join(store->arena, path_dir(store->arena, cache), "ld.so.conf"));
    return reader.dirs;
}
