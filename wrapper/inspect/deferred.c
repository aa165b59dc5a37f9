#include "inspect/deferred.h"

#include "judge/deferred.h"
#include "output/escape.h"

static Deferred locate(const Closure *closure, Loaded *user, DlopenEntry entry) {
    EACH (name, entry.sonames) {
        Found found = deferred_find(closure, user, *name);
        if (found.binary)
            return (Deferred){user, entry, *name, found, NULL};
    }
    return (Deferred){user, entry, .name = entry.sonames.at[0]};
}

DeferredList deferred_list(Arena *arena, const Closure *closure, Owners *owners,
                           Strings *warnings) {
    DeferredList list = {0};
    EACH (user, closure->order) {
        const char *path = (*user)->found.path;
        DlopenNotes notes = path ? (*user)->found.binary->dlopen : (DlopenNotes){0};
        if (notes.damage)
            strings_add_once(
                arena, warnings,
                text_format(arena, "a dlopen note of %s is ignored: %s", path, notes.damage));
        EACH (entry, notes.entries) {
            Deferred deferred = locate(closure, *user, *entry);
            deferred.package = owners_name(owners, deferred.found.path);
            PUSH(arena, &list, deferred);
        }
    }
    return list;
}

void write_deferred_json(Buffer *out, const Deferred *deferred, const char *user) {
    write_json_comma(out);
    buffer_char(out, '{');
    write_json_member(out, "name", deferred->name);
    write_json_member(out, "path", deferred->found.path);
    write_json_member(out, "needed_by", user);
    write_json_member(out, "found_by",
                      deferred->found.path ? found_by_name(deferred->found.by) : NULL);
    write_json_member(out, "package", deferred->package);
    write_json_key(out, "sonames");
    write_json_list(out, deferred->entry.sonames);
    write_json_member(out, "feature", deferred->entry.feature);
    write_json_member(out, "description", deferred->entry.description);
    write_json_member(out, "priority", deferred->entry.priority);
    if (deferred->entry.deferred) {
        write_json_member(out, "at", deferred->entry.at_start ? "start" : "call");
        buffer_format(out, ",\"fallback\":%s", deferred->entry.has_fallback ? "true" : "false");
        write_json_key(out, "versions");
        write_json_list(out, deferred->entry.versions);
    }
    buffer_char(out, '}');
}
