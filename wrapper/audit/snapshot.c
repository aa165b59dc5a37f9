#include "audit/snapshot.h"

#include "base/path.h"
#include "rules/pattern.h"

#include <stdlib.h>

static size_t depth_of(const char *path) {
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

/* [lib/a.so] also matches old/lib/a.so. Deeper paths come later, so that their own lines win. */
static int compare_entries(const void *a, const void *b) {
    const char *first = ((const SnapshotEntry *)a)->relative;
    const char *second = ((const SnapshotEntry *)b)->relative;
    if (depth_of(first) != depth_of(second))
        return depth_of(first) < depth_of(second) ? -1 : 1;
    return strcmp(first, second);
}

static void write_snapshot(Buffer *out, const void *result) {
    Snapshot snapshot = *(const Snapshot *)result;
    Arena *arena = out->arena;
    if (snapshot.len > 1)
        qsort(snapshot.at, snapshot.len, sizeof *snapshot.at, compare_entries);
    buffer_add(out, "# Written by asneeded snapshot.\n");
    for (size_t i = 0; i < snapshot.len;) {
        const char *relative = snapshot.at[i].relative;
        /* Files from different arguments can have one relative path, and so share a section. */
        Strings words = {0};
        for (; i < snapshot.len && text_equal(snapshot.at[i].relative, relative); i++)
            EACH (name, snapshot.at[i].needed)
                strings_add_once(arena, &words, pattern_quote(arena, path_base(*name), false));
        buffer_format(out, "\n[%s]\nonly %s\n", pattern_quote(arena, relative, true),
                      words.len ? strings_join(arena, words, " ") : "\"\"");
    }
}

const Format snapshot_format = {"text", write_snapshot};
