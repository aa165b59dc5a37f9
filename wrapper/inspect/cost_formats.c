#include "inspect/cost_formats.h"

#include "base/path.h"
#include "inspect/cost.h"
#include "output/escape.h"
#include "output/lines.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LIBRARIES_SHOWN = 6, USERS_SHOWN = 4 };

/* A library that several entries lead to. */
typedef struct {
    const Loaded *library;
    uint64_t bytes;
    Strings users;
} Shared;

static const char *describe_size(Arena *arena, uint64_t bytes) {
    if (bytes < 999500)
        return text_format(arena, "%.0f kB", (double)bytes / 1e3);
    return text_format(arena, "%.*f MB", bytes < 9950000, (double)bytes / 1e6);
}

static const char *describe_count(Arena *arena, size_t libraries, uint64_t bytes) {
    return text_format(arena, "%zu %s and %s", libraries, libraries == 1 ? "library" : "libraries",
                       describe_size(arena, bytes));
}

static const char *describe_library(Arena *arena, const Cost *cost, const Loaded *library) {
    const char *package = cost->packages[library->position];
    const char *size =
        library->found.path ? describe_size(arena, cost->sizes[library->position]) : "not found";
    return text_format(arena, "%s (%s%s%s)", path_base(library->name), size,
                       package ? ", package " : "", package ? package : "");
}

static const char *describe_use(Arena *arena, const Edge *edge) {
    if (!edge->library->found.path)
        return "needs";
    if (!edge->symbols)
        return "takes nothing from";
    return text_format(arena, "takes %zu %s%s from", edge->symbols,
                       edge->only_functions ? "function" : "symbol", text_plural(edge->symbols));
}

static void write_edge(Buffer *out, const Cost *cost, const Edge *edge) {
    static const char *const verdicts[] = {
        [REMEDY_NONE] = "it has to stay",
        [REMEDY_DROP] = "it can be dropped",
        [REMEDY_DEFER] = "it can be deferred",
    };
    Arena *arena = out->arena;
    const char *effect =
        edge->leaving.len
            ? text_format(arena, "brings %s", describe_count(arena, edge->leaving.len, edge->bytes))
            : "is loaded anyway";
    write_linef(out, "%s %s %s, which %s: %s", path_base(edge->user->name),
                describe_use(arena, edge), path_base(edge->name), effect, verdicts[edge->remedy]);
    if (edge->reason)
        write_linef(out, "  %s", edge->reason);
    Strings libraries = {0};
    EACH (library, edge->leaving)
        PUSH(arena, &libraries, describe_library(arena, cost, *library));
    if (libraries.len)
        write_linef(out, "  %s", strings_summary(arena, libraries, LIBRARIES_SHOWN));
}

static int compare_shared(const void *a, const void *b) {
    const Shared *first = a;
    const Shared *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return strcmp(first->library->name, second->library->name);
}

/* No one entry is charged for these, so a heavy one would otherwise go unseen. */
static void write_shared(Buffer *out, const Cost *cost) {
    Arena *arena = out->arena;
    size_t count = cost->closure->order.len;
    Shared *shared = NEW_ARRAY(arena, Shared, count);
    for (size_t i = 0; i < count; i++)
        shared[i] = (Shared){cost->closure->order.at[i], cost->sizes[i], {0}};
    EACH (edge, cost->edges)
        if (!edge->leaving.len && edge->library != cost->closure->interpreter)
            PUSH(arena, &shared[edge->library->position].users, path_base(edge->user->name));
    qsort(shared, count, sizeof *shared, compare_shared);
    const char *heading = "\nThese stay while any of their users needs them:\n";
    for (size_t i = 0; i < count; i++) {
        if (shared[i].users.len < 2)
            continue;
        buffer_add(out, heading);
        heading = "";
        write_linef(out, "  %s: %s", describe_library(arena, cost, shared[i].library),
                    strings_summary(arena, shared[i].users, USERS_SHOWN));
    }
}

static void write_cost(Buffer *out, const void *result) {
    const Cost *cost = result;
    if (!cost->closure) {
        write_linef(out, "%s loads nothing", cost->file);
        return;
    }
    uint64_t total = 0;
    for (size_t i = 1; i < cost->closure->order.len; i++)
        total += cost->sizes[i];
    write_linef(out, "%s loads %s", cost->file,
                describe_count(out->arena, cost->closure->order.len - 1, total));
    const char *gap = "\n";
    EACH (edge, cost->edges) {
        if (!edge->leaving.len && !edge->remedy)
            continue;
        buffer_add(out, gap);
        gap = "";
        write_edge(out, cost, edge);
    }
    write_shared(out, cost);
}

static void write_edge_json(Buffer *out, const Cost *cost, const Edge *edge) {
    static const char *const remedies[] = {[REMEDY_DROP] = "drop", [REMEDY_DEFER] = "defer"};
    Strings names = {0};
    EACH (library, edge->leaving)
        PUSH(out->arena, &names, (*library)->name);
    buffer_char(out, '{');
    write_json_member(out, "needed_by", edge->user->parent ? edge->user->name : cost->file);
    write_json_member(out, "name", edge->name);
    buffer_format(out, ",\"symbols\":%zu,\"libraries\":", edge->symbols);
    write_json_list(out, names);
    buffer_format(out, ",\"bytes\":%" PRIu64, edge->bytes);
    write_json_member(out, "remedy", remedies[edge->remedy]);
    write_json_member(out, "reason", edge->reason);
    write_json_member(out, "path", edge->library->found.path);
    write_json_member(out, "package", cost->packages[edge->library->position]);
    buffer_char(out, '}');
}

static void write_cost_json(Buffer *out, const void *result) {
    const Cost *cost = result;
    buffer_add(out, "{\"version\":1");
    write_json_member(out, "file", cost->file);
    buffer_add(out, ",\"edges\":[");
    EACH (edge, cost->edges) {
        write_json_comma(out);
        write_edge_json(out, cost, edge);
    }
    buffer_char(out, ']');
    write_json_end(out, cost->errors);
}

const Format cost_formats[] = {{"text", write_cost}, {"json", write_cost_json}, {0}};
