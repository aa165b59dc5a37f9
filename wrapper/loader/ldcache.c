#include "base/text.h"
#include "loader/search.h"
#include "os/file.h"
#include "os/overlay.h"

#include <fnmatch.h>

static const char old_magic[] = "ld.so-1.7.0";
static const char new_magic[] = "glibc-ld.so.cache1.1";

enum {
    OLD_COUNT_AT = 12,
    OLD_HEADER = 16,
    OLD_ENTRY = 12,
    NEW_COUNT_AT = 20,
    NEW_HEADER = 48,
    NEW_ENTRY = 24,
    NAME_AT = 4,
    PATH_AT = 8,
};

typedef struct {
    Bytes file;
    bool big_endian;
    size_t first, entry_size, count;
    size_t strings; /* where offsets of names start from */
} Table;

static size_t number_at(const Table *table, size_t offset) {
    size_t number = 0;
    for (size_t i = 0; i < 4; i++)
        number =
            number << 8 | (unsigned char)table->file.data[offset + (table->big_endian ? i : 3 - i)];
    return number;
}

/* Older caches do not state their byte order, but only one order gives a count that fits. */
static bool read_header(Table *table, size_t start, const char *magic, size_t count_at) {
    if (table->first > table->file.len || !text_after(table->file.data + start, magic))
        return false;
    for (int order = 0; order < 2; order++) {
        table->big_endian = order;
        table->count = number_at(table, start + count_at);
        if (table->count <= (table->file.len - table->first) / table->entry_size)
            return true;
    }
    return false;
}

static bool read_new_header(Table *table, Bytes file, size_t start) {
    *table = (Table){file, .first = start + NEW_HEADER, .entry_size = NEW_ENTRY, .strings = start};
    return read_header(table, start, new_magic, NEW_COUNT_AT);
}

static Table find_table(Bytes file) {
    Table old = {file, .first = OLD_HEADER, .entry_size = OLD_ENTRY};
    Table table;
    if (!read_header(&old, 0, old_magic, OLD_COUNT_AT))
        return read_new_header(&table, file, 0) ? table : (Table){0};
    old.strings = OLD_HEADER + old.count * OLD_ENTRY;
    /* The new table follows the old one, aligned as the target aligns 64-bit numbers. */
    if (read_new_header(&table, file, old.strings) ||
        read_new_header(&table, file, (old.strings + 7) / 8 * 8))
        return table;
    return old;
}

static const char *string_at(const Table *table, size_t field) {
    enum { LONGEST = 4096 };
    size_t offset = number_at(table, field);
    if (offset >= table->file.len - table->strings)
        return NULL;
    const char *text = table->file.data + table->strings + offset;
    return strnlen(text, LONGEST) < LONGEST ? text : NULL;
}

Map ldcache_parse(Arena *arena, Bytes file) {
    Table table = find_table(file);
    Map names = {0};
    for (size_t i = 0; i < table.count; i++) {
        size_t entry = table.first + i * table.entry_size;
        const char *name = string_at(&table, entry + NAME_AT);
        const char *path = string_at(&table, entry + PATH_AT);
        if (!name || !path)
            continue;
        CacheEntries *paths = map_get(&names, name);
        if (!paths) {
            paths = NEW(arena, CacheEntries);
            map_put(arena, &names, name, paths);
        }
        PUSH(arena, paths, (CacheEntry){path, (uint32_t)number_at(&table, entry)});
    }
    return names;
}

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
