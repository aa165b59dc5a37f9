#include "inspect/why_formats.h"

#include "inspect/why.h"
#include "output/escape.h"
#include "output/findings.h"
#include "output/lines.h"

enum { SYMBOLS_SHOWN = 8 };

static const char *some_of(const Buffer *out, Strings symbols) {
    return strings_summary(out->arena, symbols, SYMBOLS_SHOWN);
}

static const char *user_of(const Why *why, const Deferred *deferred) {
    return deferred->user->parent ? deferred->user->name : why->file;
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
                    verdict->fate == FATE_GOES ? "and can drop it" : "but has to keep it",
                    verdict_text(out->arena, verdict));
}

static void write_deferred(Buffer *out, const Why *why, const Deferred *deferred) {
    const DlopenEntry *entry = &deferred->entry;
    write_linef(out, "%s may load %s later: it is deferred", user_of(why, deferred),
                deferred->name);
    if (deferred->found.path)
        write_place(out, deferred->found, deferred->package);
    else
        write_linef(out, "  it is not found");
    if (entry->description || entry->feature)
        write_linef(out, "  its note says: %s",
                    entry->description ? entry->description : entry->feature);
}

static void write_why(Buffer *out, const void *result) {
    const Why *why = result;
    if (!why->libraries.len)
        write_linef(out, "%s does not load %s%s", why->file, why->wanted,
                    why->deferred.len ? " at start-up" : "");
    EACH (library, why->libraries)
        write_library(out, library);
    EACH (deferred, why->deferred)
        write_deferred(out, why, deferred);
    if (why->host) {
        write_linef(out, "%s is a plugin, and %s is its host", why->file, why->host);
        write_linef(out, "  there it finds all that it lacks: %s", some_of(out, why->from_host));
    }
}

static void write_uses_json(Buffer *out, const char *key, Uses uses) {
    write_json_key(out, key);
    buffer_char(out, '[');
    EACH (use, uses) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", use->user);
        write_json_key(out, "symbols");
        write_json_list(out, use->symbols);
        if (use->provider)
            write_json_member(out, "provider", use->provider);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void write_entries_json(Buffer *out, Verdicts entries) {
    buffer_add(out, ",\"idle\":[");
    EACH (verdict, entries) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", verdict->file);
        write_json_member(out, "remedy", verdict->fate == FATE_GOES ? "drop" : NULL);
        write_reason_json(out, verdict);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void write_why_json(Buffer *out, const void *result) {
    const Why *why = result;
    buffer_add(out, "{\"version\":1");
    write_json_member(out, "file", why->file);
    buffer_add(out, ",\"libraries\":[");
    EACH (library, why->libraries) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", library->loaded->name);
        write_json_member(out, "path", library->loaded->found.path);
        write_json_key(out, "chain");
        write_json_list(out, library->chain);
        write_uses_json(out, "users", library->uses);
        write_uses_json(out, "diverted", library->diverted);
        write_entries_json(out, library->entries);
        write_json_member(out, "package", library->package);
        buffer_char(out, '}');
    }
    buffer_add(out, "],\"deferred\":[");
    EACH (deferred, why->deferred)
        write_deferred_json(out, deferred, user_of(why, deferred));
    buffer_char(out, ']');
    write_json_member(out, "host", why->host);
    buffer_add(out, "}\n");
}

const Format why_formats[] = {{"text", write_why}, {"json", write_why_json}, {0}};
