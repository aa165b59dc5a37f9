/*
 * A section names a file without its version, so that it still holds the next release. Where two
 * versions lie side by side and differ, each has a section of its own as well.
 */
#include "base/text.h"
#include "inspect/diff.h"
#include "rules/pattern.h"

#include <stdint.h>
#include <stdlib.h>

typedef struct {
    const char *relative;
    const char *stem; /* a word for a rules file: see versionless */
    Strings words;    /* of its `only` line */
} SnapshotRow;

typedef VEC(SnapshotRow) SnapshotRows;

static size_t depth_of(const char *path) {
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

static size_t narrowness(const char *stem) {
    return strchr(stem, '[') ? strlen(stem) : SIZE_MAX;
}

/* [lib/a.so] also matches old/lib/a.so. Deeper paths come later, so that their own lines win. */
static int compare_rows(const void *a, const void *b) {
    const SnapshotRow *first = a;
    const SnapshotRow *second = b;
    if (depth_of(first->relative) != depth_of(second->relative))
        return depth_of(first->relative) < depth_of(second->relative) ? -1 : 1;
    /* So do narrower patterns: libfoo-[0-9]*.so also matches libfoo-2.0-gtk.so. */
    if (narrowness(first->stem) != narrowness(second->stem))
        return narrowness(first->stem) < narrowness(second->stem) ? -1 : 1;
    int order = strcmp(first->stem, second->stem);
    return order ? order : strcmp(first->relative, second->relative);
}

/* Where the version starts in libbfd-2.40.so, libopenblasp-r0.3.so or m.cpython-312.so. */
static const char *inner_version(const char *name, const char *suffix) {
    const char *python = strstr(name, ".cpython-");
    if (python && python < suffix && text_is_digit(python[strlen(".cpython-")]))
        return python + strlen(".cpython-");
    for (const char *dash = strchr(name, '-'); dash && dash < suffix;
         dash = strchr(dash + 1, '-')) {
        const char *number = dash + 1 + (dash[1] == 'r');
        size_t digits = strspn(number, "0123456789");
        if (digits && number + digits < suffix && number[digits] == '.')
            return number;
    }
    return NULL;
}

/* libz.so for libz.so.1.3, and libbfd-[0-9]*.so for libbfd-2.40.so. Other names are just quoted. */
static const char *versionless(Arena *arena, const char *path, bool any_dir) {
    const char *word = pattern_quote(arena, path, any_dir);
    const char *suffix = library_suffix(path_base(word));
    if (!suffix || (suffix[strlen(".so")] && !text_is_digit(suffix[strlen(".so.")])))
        return word;
    const char *number = inner_version(path_base(word), suffix);
    if (!number)
        return text_format(arena, "%.*s.so", (int)(suffix - word), word);
    const char *rest = number + strspn(number, "0123456789.");
    return text_format(arena, "%.*s[0-9]*%.*s.so", (int)(number - word), word,
                       rest < suffix ? (int)(suffix - rest) : 0, rest);
}

/* The tree's own libraries change their versions together with it. */
static const char *word_for(Arena *arena, const char *prefix, const char *path, const Map *own) {
    const char *name = text_concat(arena, prefix, path_base(path));
    return map_has(own, versionless(arena, path_base(path), false))
               ? versionless(arena, name, false)
               : pattern_quote(arena, name, false);
}

static Strings words_for(Arena *arena, const SnapshotEntry *entry, const Map *own) {
    Strings words = {0};
    EACH (path, entry->needed)
        strings_add_once(arena, &words, word_for(arena, "", *path, own));
    EACH (path, entry->deferred)
        strings_add_once(arena, &words, word_for(arena, DEFERRED_PREFIX, *path, own));
    return words;
}

static Strings all_words(Arena *arena, const SnapshotRow *first, const SnapshotRow *end) {
    Strings words = {0};
    for (const SnapshotRow *row = first; row < end; row++)
        EACH (word, row->words)
            strings_add_once(arena, &words, *word);
    return words;
}

static void write_section(Buffer *out, const char *heading, Strings words) {
    buffer_format(out, "\n[%s]\nonly %s\n", heading,
                  words.len ? strings_join(out->arena, words, " ") : "\"\"");
}

static void write_versions(Buffer *out, const SnapshotRow *first, const SnapshotRow *end) {
    Strings all = all_words(out->arena, first, end);
    const char *heading = first->stem;
    for (const SnapshotRow *row = first; row < end; row++)
        if (strstr(path_base(row->relative), ".so.") && text_ends(row->stem, ".so"))
            heading = text_format(out->arena, "%s %s.[0-9]*", row->stem, row->stem);
    write_section(out, heading, all);
    /* Files from different arguments can have one relative path, and so share a section. */
    for (const SnapshotRow *next = first; first < end; first = next) {
        while (next < end && text_equal(next->relative, first->relative))
            next++;
        Strings words = all_words(out->arena, first, next);
        if (words.len < all.len)
            write_section(out, pattern_quote(out->arena, first->relative, true), words);
    }
}

static SnapshotRow row_for(Arena *arena, const char *relative, Strings words) {
    return (SnapshotRow){relative, versionless(arena, relative, true), words};
}

static SnapshotRows rows_for(Arena *arena, Snapshot snapshot) {
    Map own = {0};
    Map stems = {0};
    EACH (entry, snapshot) {
        map_put(arena, &own, versionless(arena, path_base(entry->relative), false), NULL);
        map_put(arena, &stems, versionless(arena, entry->relative, true), NULL);
    }
    SnapshotRows rows = {0};
    EACH (entry, snapshot) {
        Strings words = words_for(arena, entry, &own);
        PUSH(arena, &rows, row_for(arena, entry->relative, words));
        /* In "snapshot /usr/bin env", the section for env's bin/ls also matches /usr/bin/ls. */
        for (const char *tail = entry->path; (tail = strchr(tail, '/'));) {
            SnapshotRow row = row_for(arena, ++tail, words);
            if (depth_of(tail) > depth_of(entry->relative) && map_has(&stems, row.stem))
                PUSH(arena, &rows, row);
        }
    }
    return rows;
}

static void write_snapshot(Buffer *out, const void *result) {
    SnapshotRows rows = rows_for(out->arena, *(const Snapshot *)result);
    buffer_add(out, "# Written by asneeded snapshot.\n\n"
                    "forbid uncovered  # a file that has no section below is new\n"
                    "forbid unlisted-deferred  # the lines hold for deferred libraries too\n");
    if (!rows.len)
        return;
    qsort(rows.at, rows.len, sizeof *rows.at, compare_rows);
    for (const SnapshotRow *first = rows.at, *end = first; first < rows.at + rows.len;
         first = end) {
        while (end < rows.at + rows.len && text_equal(end->stem, first->stem))
            end++;
        write_versions(out, first, end);
    }
}

const Format snapshot_format = {"text", write_snapshot};
