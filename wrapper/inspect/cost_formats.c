/* All that `cost` prints. */
#include "base/text.h"
#include "inspect/loads.h"
#include "output/json.h"
#include "output/output.h"

enum { LIBRARIES_SHOWN = 6, USERS_SHOWN = 4 };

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
        return "imports nothing from";
    return text_format(
        arena, "imports %zu %s%s from", edge->symbols,
        edge->verdict.fate == FATE_AT_CALL && edge->verdict.taken.len == edge->symbols ? "function"
                                                                                       : "symbol",
        text_plural(edge->symbols));
}

/* Deferring an entry gains nothing while another loads its library. */
static Fate remedy_of(const Edge *edge) {
    return edge->leaving.len || edge->verdict.fate == FATE_DROPPED ? edge->verdict.fate : FATE_KEPT;
}

/* Why it has to stay, or what deferring it takes. */
static const char *reason_of(Arena *arena, const Edge *edge) {
    Reason reason = edge->verdict.cause.reason;
    const Verdict *verdict = &edge->verdict;
    if (remedy_of(edge) == FATE_DROPPED)
        return NULL;
    if (!edge->leaving.len && edge->verdict.taken.len)
        return "it is loaded without this entry too";
    if (verdict_is_deferred(verdict) && verdict->called_early.len)
        return text_format(arena, "a constructor calls %s, so the rule needs an \"else\"",
                           verdict->called_early.at[0]->name);
    if (edge->not_lazy)
        return edge->not_lazy;
    return reason == REASON_DEFER ? NULL : verdict_sentence(arena, verdict);
}

static void write_edge(Buffer *out, const Cost *cost, const Edge *edge) {
    static const char *const verdicts[] = {
        [FATE_KEPT] = "it has to stay",
        [FATE_DROPPED] = "it can be dropped",
        [FATE_AT_CALL] = "it can be deferred, at call",
        [FATE_AT_START] = "it can be deferred, at start",
    };
    Arena *arena = out->arena;
    const char *effect =
        edge->leaving.len
            ? text_format(arena, "brings %s", describe_count(arena, edge->leaving.len, edge->bytes))
            : "is loaded anyway";
    write_linef(out, "%s %s %s, which %s: %s", path_base(edge->user->name),
                describe_use(arena, edge), path_base(edge->verdict.library), effect,
                verdicts[remedy_of(edge)]);
    const char *reason = reason_of(arena, edge), *cure = verdict_remedy(arena, &edge->verdict);
    if (reason)
        write_linef(out, "  %s%s%s", reason, cure ? "; " : "", cure ? cure : "");
    const char *shown[LIBRARIES_SHOWN + 1] = {0};
    for (size_t i = 0; i < edge->leaving.len && i < COUNT(shown); i++)
        shown[i] = describe_library(arena, cost, edge->leaving.at[i]);
    if (edge->leaving.len)
        write_linef(
            out, "  %s",
            strings_summary(arena, (Strings){shown, edge->leaving.len, 0}, LIBRARIES_SHOWN));
}

/* No one entry is charged for these, so a heavy one would otherwise go unseen. */
static void write_shared(Buffer *out, const Cost *cost, bool freed, const char *heading) {
    EACH (shared, cost->shared) {
        if (shared->freed_together != freed)
            continue;
        Strings users = {0};
        EACH (edge, shared->edges)
            PUSH(out->arena, &users,
                 text_format(out->arena, "%s%s",
                             !freed                                  ? ""
                             : (*edge)->verdict.fate == FATE_DROPPED ? "drop it in "
                                                                     : "defer it in ",
                             path_base((*edge)->user->name)));
        buffer_add(out, heading);
        heading = "";
        write_linef(out, "  %s: %s", describe_library(out->arena, cost, shared->library),
                    strings_summary(out->arena, users, freed ? SIZE_MAX : USERS_SHOWN));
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
        if (!edge->leaving.len && remedy_of(edge) == FATE_KEPT)
            continue;
        buffer_add(out, gap);
        gap = "";
        write_edge(out, cost, edge);
    }
    write_shared(
        out, cost, true,
        "\nThese libraries stay loaded unless every file that needs them drops or defers them:\n");
    write_shared(out, cost, false,
                 "\nThese libraries stay loaded, because they cannot be dropped or deferred in all "
                 "of these files:\n");
}

static const char *user_name(const Cost *cost, const Edge *edge) {
    return edge->user->parent ? edge->user->name : cost->file;
}

static void write_sets_json(Buffer *out, const Cost *cost) {
    json_open_array(out, "sets");
    EACH (shared, cost->shared) {
        if (!shared->freed_together)
            continue;
        Strings users = {0};
        EACH (edge, shared->edges)
            PUSH(out->arena, &users, user_name(cost, *edge));
        json_open_object(out, NULL);
        json_put_text(out, "name", shared->library->name);
        json_put_texts(out, "needed_by", users);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_edge_json(Buffer *out, const Cost *cost, const Edge *edge) {
    static const char *const remedies[] = {
        [FATE_DROPPED] = "drop", [FATE_AT_CALL] = "defer", [FATE_AT_START] = "defer"};
    static const char *const timings[] = {[FATE_AT_CALL] = "call", [FATE_AT_START] = "start"};
    Strings names = {0};
    EACH (library, edge->leaving)
        PUSH(out->arena, &names, (*library)->name);
    json_open_object(out, NULL);
    json_put_text(out, "needed_by", user_name(cost, edge));
    json_put_text(out, "name", edge->verdict.library);
    json_put_count(out, "symbols", edge->symbols);
    json_put_texts(out, "libraries", names);
    json_put_count(out, "bytes", edge->bytes);
    json_put_text(out, "remedy", remedies[remedy_of(edge)]);
    json_put_text(out, "at", timings[remedy_of(edge)]);
    json_put_text(out, "reason", reason_of(out->arena, edge));
    json_put_text(out, "path", edge->library->found.path);
    json_put_text(out, "package", cost->packages[edge->library->position]);
    json_close_object(out);
}

static void write_cost_json(Buffer *out, const void *result) {
    const Cost *cost = result;
    json_open_result(out);
    json_put_text(out, "file", cost->file);
    json_open_array(out, "edges");
    EACH (edge, cost->edges)
        write_edge_json(out, cost, edge);
    json_close_array(out);
    write_sets_json(out, cost);
    json_close_result(out, cost->errors);
}

const Format cost_formats[] = {{"text", write_cost}, {"json", write_cost_json}, {0}};
