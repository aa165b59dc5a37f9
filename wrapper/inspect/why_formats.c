#include "inspect/loads.h"
#include "output/findings.h"
#include "output/json.h"
#include "output/output.h"

enum { SYMBOLS_SHOWN = 8 };

static const char *some_of(const Buffer *out, Strings symbols) {
    return strings_summary(out->arena, symbols, SYMBOLS_SHOWN);
}

static void write_place(Buffer *out, Found found, const char *package) {
    write_linef(out, "  it is %s (%s)%s%s", found.path, found_by_name(found.by),
                package ? ", from the package " : "", package ? package : "");
}

static void write_library(Buffer *out, const WhyLibrary *library) {
    Found found = library->loaded->found;
    write_linef(out, "%s", strings_join(out->arena, library->chain, " -> "));
    if (found.path)
        write_place(out, found, library->package);
    else if (library->uses.len)
        write_linef(out, "  it is not found; only symbols with a version show who uses it");
    else
        write_linef(out, "  it is not found, so what uses it is unknown");
    EACH (use, library->uses)
        write_linef(out, "  %s uses %s", use->user, some_of(out, use->symbols));
    EACH (use, library->diverted)
        write_linef(out, "  %s needs it, but gets %s from %s, which comes first", use->user,
                    some_of(out, use->symbols), use->provider);
    if (library->loaded->auditing)
        write_linef(out, "  it is loaded for a DT_AUDIT entry, in a namespace of its own");
    EACH (verdict, library->entries)
        write_linef(out, "  %s takes no symbol from it, %s: %s", verdict->file,
                    verdict->fate == FATE_DROPPED ? "and can drop it" : "but has to keep it",
                    verdict_text(out->arena, verdict));
}

static void write_deferred(Buffer *out, const char *user, const Deferred *deferred) {
    const DlopenEntry *entry = &deferred->entry;
    if (entry->at_start)
        write_linef(out, "%s loads %s at start if that is installed: it is deferred", user,
                    deferred->name);
    else
        write_linef(out, "%s may load %s later: it is deferred", user, deferred->name);
    if (deferred->found.path)
        write_place(out, deferred->found, deferred->package);
    else
        write_linef(out, "  it is not found");
    if (entry->description || entry->feature)
        write_linef(out, "  its note says: %s",
                    entry->description ? entry->description : entry->feature);
}

static void write_behind(Buffer *out, const BehindDeferred *behind) {
    write_linef(out, "%s", strings_join(out->arena, behind->chain, " -> "));
    if (behind->loaded->found.path)
        write_place(out, behind->loaded->found, NULL);
    if (behind->at_start)
        write_linef(out, "  it is loaded at start wherever the optional %s is installed",
                    behind->deferred);
    else
        write_linef(out, "  it is loaded with the deferred %s, at the first call",
                    behind->deferred);
}

static bool loads_at_start(const Why *why) {
    bool loads = why->libraries.len;
    EACH (deferred, why->deferred)
        loads = loads || deferred->library.entry.at_start;
    EACH (behind, why->behind)
        loads = loads || behind->at_start;
    return loads;
}

static void write_why(Buffer *out, const void *result) {
    const Why *why = result;
    if (!loads_at_start(why))
        write_linef(out, "%s does not load %s%s", why->file, why->wanted,
                    why->deferred.len || why->behind.len ? " at start-up" : "");
    EACH (library, why->libraries)
        write_library(out, library);
    EACH (deferred, why->deferred)
        write_deferred(out, deferred->user, &deferred->library);
    EACH (behind, why->behind)
        write_behind(out, behind);
    if (why->host)
        write_linef(out, "%s is a plugin, and %s is its host", why->file, why->host);
    if (why->from_host.len)
        write_linef(out, "  there it finds all that it lacks: %s", some_of(out, why->from_host));
    demangle_buffer(out);
}

static void write_uses_json(Buffer *out, const char *key, Uses uses) {
    json_open_array(out, key);
    EACH (use, uses) {
        json_open_object(out, NULL);
        json_put_text(out, "name", use->user);
        json_put_texts(out, "symbols", use->symbols);
        if (use->provider)
            json_put_text(out, "provider", use->provider);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_entries_json(Buffer *out, Verdicts entries) {
    json_open_array(out, "idle");
    EACH (verdict, entries) {
        json_open_object(out, NULL);
        json_put_text(out, "name", verdict->file);
        json_put_text(out, "remedy", verdict->fate == FATE_DROPPED ? "drop" : NULL);
        write_reason_json(out, verdict);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_why_json(Buffer *out, const void *result) {
    const Why *why = result;
    json_open_result(out);
    json_put_text(out, "file", why->file);
    json_open_array(out, "libraries");
    EACH (library, why->libraries) {
        json_open_object(out, NULL);
        json_put_text(out, "name", library->loaded->name);
        json_put_text(out, "path", library->loaded->found.path);
        json_put_texts(out, "chain", library->chain);
        write_uses_json(out, "users", library->uses);
        write_uses_json(out, "diverted", library->diverted);
        write_entries_json(out, library->entries);
        json_put_text(out, "package", library->package);
        json_close_object(out);
    }
    json_close_array(out);
    json_open_array(out, "deferred");
    EACH (deferred, why->deferred)
        write_deferred_json(out, &deferred->library, deferred->user);
    json_close_array(out);
    json_open_array(out, "behind_deferred");
    EACH (behind, why->behind) {
        json_open_object(out, NULL);
        json_put_text(out, "name", behind->loaded->name);
        json_put_text(out, "path", behind->loaded->found.path);
        json_put_texts(out, "chain", behind->chain);
        json_put_text(out, "at", behind->at_start ? "start" : "call");
        json_close_object(out);
    }
    json_close_array(out);
    json_put_text(out, "host", why->host);
    json_close_result(out, (Strings){0});
}

const Format why_formats[] = {{"text", write_why}, {"json", write_why_json}, {0}};
