#include "defer/contents.h"

#include "defer/runtime/table.h"

#include <endian.h>
#include <json.h>

static Bytes bytes_of(const Buffer *buffer) {
    return (Bytes){buffer_text(buffer), buffer->len};
}

typedef struct {
    size_t start; /* in the table */
    Buffer bytes;
} Texts;

static uint32_t add_text(Texts *texts, const char *text) {
    if (!text)
        return 0;
    size_t offset = texts->start + texts->bytes.len;
    buffer_bytes(&texts->bytes, text, strlen(text) + 1);
    return htole32((uint32_t)offset);
}

static uint32_t add_list(Texts *texts, Strings list) {
    uint32_t offset = htole32((uint32_t)(texts->start + texts->bytes.len));
    EACH (text, list)
        add_text(texts, *text);
    add_text(texts, "");
    return offset;
}

static Strings versions_of(Arena *arena, const StubLibrary *library) {
    Strings versions = {0};
    Map seen = {0};
    EACH (function, library->functions)
        if (function->version && map_add(arena, &seen, function->version, NULL))
            PUSH(arena, &versions, function->version);
    return versions;
}

static Bytes table_of(Arena *arena, const StubSpec *spec, Indexes fallbacks) {
    Texts texts = {sizeof(Table) + spec->libraries.len * sizeof(TableLibrary) +
                       fallbacks.len * sizeof(TableFunction),
                   {.arena = arena}};
    Buffer out = {.arena = arena}, functions = {.arena = arena};
    Table table = {add_text(&texts, spec->exported)};
    buffer_bytes(&out, (const char *)&table, sizeof table);
    uint32_t count = 0;
    for (uint32_t i = 0; i < spec->libraries.len; i++) {
        const StubLibrary *library = &spec->libraries.at[i];
        TableLibrary row = {.first = htole32(count),
                            .count = htole32((uint32_t)library->functions.len),
                            .at_start = htole32(library->at_start),
                            .makes_global = htole32(library->calls_back)};
        row.name = add_text(&texts, library->name);
        row.condition = add_text(&texts, library->rule->defer.condition);
        row.versions = add_list(&texts, versions_of(arena, library));
        buffer_bytes(&out, (const char *)&row, sizeof row);
        EACH (function, library->functions) {
            TableFunction entry = {.library = htole32(i),
                                   .fallback = htole32((uint32_t)fallbacks.at[count++])};
            entry.name = add_text(&texts, function->name);
            entry.version = add_text(&texts, function->version);
            buffer_bytes(&functions, (const char *)&entry, sizeof entry);
        }
    }
    buffer_bytes(&out, buffer_text(&functions), functions.len);
    buffer_bytes(&out, buffer_text(&texts.bytes), texts.bytes.len);
    return bytes_of(&out);
}

static void set_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, json_object_new_string(text));
}

static void set_list(json_object *object, const char *key, Strings texts) {
    json_object *list = json_object_new_array();
    EACH (text, texts)
        json_object_array_add(list, json_object_new_string(*text));
    json_object_object_add(object, key, list);
}

/*
 * The program starts without it, so it is not "required". With `else` it also goes on. The format
 * calls "feature" optional, but without one Debian's dh_dlopenlibdeps leaves the library out.
 */
static json_object *note_entry(Arena *arena, const StubLibrary *library) {
    const DeferOptions *options = &library->rule->defer;
    json_object *entry = json_object_new_object(), *ours = json_object_new_object();
    if (!entry || !ours)
        arena_exhausted();
    set_list(entry, "soname", strings_of(arena, library->name));
    set_text(entry, "feature", library_stem(arena, library->name));
    set_text(entry, "priority", options->has_fallback ? "suggested" : "recommended");
    json_object_object_add(entry, "asneeded", ours);
    set_text(ours, "at", library->at_start ? "start" : "call");
    json_object_object_add(ours, "fallback", json_object_new_boolean(options->has_fallback));
    set_list(ours, "versions", versions_of(arena, library));
    if (options->condition)
        set_text(ours, "if", options->condition);
    return entry;
}

static Bytes note_of(Arena *arena, const StubSpec *spec) {
    enum { DLOPEN_METADATA = 0x407c0c0a };
    json_object *entries = json_object_new_array();
    EACH (library, spec->libraries)
        json_object_array_add(entries, note_entry(arena, library));
    Buffer json = {.arena = arena};
    buffer_add(&json, json_object_to_json_string_ext(entries, JSON_C_TO_STRING_NOSLASHESCAPE));
    buffer_char(&json, 0);
    json_object_put(entries);
    const uint32_t header[] = {htole32(sizeof "FDO"), htole32((uint32_t)json.len),
                               htole32(DLOPEN_METADATA)};
    Buffer out = {.arena = arena};
    buffer_bytes(&out, (const char *)header, sizeof header);
    buffer_bytes(&out, "FDO", sizeof "FDO");
    buffer_bytes(&out, json.data, json.len);
    buffer_bytes(&out, "\0\0\0", -json.len % 4);
    return bytes_of(&out);
}

Extension contents_of(Arena *arena, const StubSpec *spec, Indexes fallbacks) {
    Extension extension = {spec->target, "asneeded_stub", .exported = spec->forwarder};
    size_t place = 0;
    EACH (library, spec->libraries) {
        EACH (function, library->functions) {
            EACH (label, function->labels)
                PUSH(arena, &extension.symbols, (NewSymbol){*label, place});
            place++;
        }
    }
    PUSH(arena, &extension.contents,
         (NewContents){".rodata.asneeded", table_of(arena, spec, fallbacks)});
    PUSH(arena, &extension.contents, (NewContents){".note.dlopen", note_of(arena, spec)});
    return extension;
}
