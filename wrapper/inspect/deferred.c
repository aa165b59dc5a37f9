#include "inspect/loads.h"
#include "judge/judge.h"
#include "output/json.h"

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
    json_open_object(out, NULL);
    json_put_text(out, "name", deferred->name);
    json_put_text(out, "path", deferred->found.path);
    json_put_text(out, "needed_by", user);
    json_put_text(out, "found_by", deferred->found.path ? found_by_name(deferred->found.by) : NULL);
    json_put_text(out, "package", deferred->package);
    json_put_texts(out, "sonames", deferred->entry.sonames);
    json_put_text(out, "feature", deferred->entry.feature);
    json_put_text(out, "description", deferred->entry.description);
    json_put_text(out, "priority", deferred->entry.priority);
    if (deferred->entry.deferred) {
        json_put_text(out, "at", deferred->entry.at_start ? "start" : "call");
        json_put_flag(out, "fallback", deferred->entry.has_fallback);
        json_put_texts(out, "versions", deferred->entry.versions);
    }
    json_close_object(out);
}
