#include "base/json.h"
#include "elf/binary.h"

enum { LARGEST_NOTE = 1 << 20 };

static void read_deferral(Arena *arena, const json_object *object, DlopenEntry *entry) {
    const json_object *ours = json_member(object, "asneeded", json_type_object);
    if (ours) {
        entry->deferred = true;
        entry->has_fallback =
            json_object_get_boolean(json_member(ours, "fallback", json_type_boolean));
        entry->at_start = text_equal(json_text(arena, ours, "at"), "start");
        entry->condition = json_text(arena, ours, "if");
        entry->digest = json_text(arena, ours, "digest");
        json_texts(arena, ours, "versions", &entry->versions);
    } else if (json_object_object_length(object) == 2 && entry->sonames.len == 1) {
        /* Release 0.1.0 wrote just a name and a priority, where other producers name a feature. */
        entry->has_fallback = text_equal(entry->priority, "suggested");
        entry->deferred = entry->has_fallback || text_equal(entry->priority, "recommended");
    }
}

static bool read_entry(Arena *arena, const json_object *object, DlopenEntry *entry) {
    if (!json_texts(arena, object, "soname", &entry->sonames) || !entry->sonames.len ||
        strings_have(entry->sonames, ""))
        return false;
    entry->feature = json_text(arena, object, "feature");
    entry->description = json_text(arena, object, "description");
    entry->priority = json_text(arena, object, "priority");
    read_deferral(arena, object, entry);
    return true;
}

void dlopen_note_parse(Arena *arena, Bytes text, DlopenNotes *notes) {
    if (text.len > LARGEST_NOTE) {
        notes->damage = "it is larger than the limit of 1 MiB";
        return;
    }
    json_object *list =
        json_tokener_parse(text_slice(arena, text.data, strnlen(text.data, text.len)));
    bool is_array = json_object_is_type(list, json_type_array);
    if (!is_array)
        notes->damage = "it is not a JSON array";
    for (size_t i = 0; is_array && i < json_object_array_length(list); i++) {
        DlopenEntry entry = {0};
        if (read_entry(arena, json_object_array_get_idx(list, i), &entry))
            PUSH(arena, &notes->entries, entry);
        else
            notes->damage = "an entry has no list of names under \"soname\"";
    }
    json_object_put(list);
}

const DlopenEntry *dlopen_notes_deferring(const DlopenNotes *notes, const char *name) {
    EACH (entry, notes->entries)
        if (entry->deferred && text_equal(entry->sonames.at[0], name))
            return entry;
    return NULL;
}

Strings dlopen_notes_deferred(Arena *arena, const DlopenNotes *notes) {
    Strings names = {0};
    EACH (entry, notes->entries)
        if (entry->deferred)
            PUSH(arena, &names, entry->sonames.at[0]);
    return names;
}
