#include "defer/builder.h"

#include <endian.h>
#include <json.h>
#include <stdlib.h>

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
    EACH (import, library->imports)
        if (import->symbol->version && map_add(arena, &seen, import->symbol->version, NULL))
            PUSH(arena, &versions, import->symbol->version);
    return versions;
}

/* Where the next part of asneeded_memory starts. This alignment is enough for any variable. */
static uint64_t after_part(uint64_t start, uint64_t size) {
    enum { ALIGNMENT = 64 };
    return (start + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static uint64_t first_zeros(const StubSpec *spec) {
    return after_part(0, spec->libraries.len * sizeof(LibraryState));
}

uint64_t contents_memory(const StubSpec *spec) {
    uint64_t size = first_zeros(spec);
    EACH (library, spec->libraries)
        EACH (import, library->imports)
            size = after_part(size, import->size);
    return size;
}

typedef struct {
    const char *label;
    uint32_t index;
} Relocated;

typedef VEC(Relocated) RelocatedList;

static int by_label(const void *a, const void *b) {
    return strcmp(((const Relocated *)a)->label, ((const Relocated *)b)->label);
}

static RelocatedList relocated_imports(Arena *arena, const StubSpec *spec) {
    RelocatedList list = {0};
    uint32_t index = 0;
    EACH (library, spec->libraries)
        for (size_t i = 0; i < library->imports.len; i++, index++)
            if (library->imports.at[i].flags & IMPORT_RELOCATED)
                PUSH(arena, &list, (Relocated){library->imports.at[i].label, index});
    if (list.len)
        qsort(list.at, list.len, sizeof *list.at, by_label);
    return list;
}

static TableImport row_of_import(Texts *texts, const StubImport *import) {
    TableImport row = {.flags = htole32(import->flags)};
    row.name = add_text(texts, import->symbol->name);
    row.version = add_text(texts, import->symbol->version);
    row.label = import->flags & IMPORT_RELOCATED && import->label != import->symbol->name
                    ? add_text(texts, import->label)
                    : row.name;
    return row;
}

static Bytes table_of(Arena *arena, const StubSpec *spec, Indexes fallbacks) {
    RelocatedList relocated = relocated_imports(arena, spec);
    Texts texts = {sizeof(Table) + spec->libraries.len * sizeof(TableLibrary) +
                       fallbacks.len * sizeof(TableImport) + relocated.len * sizeof(uint32_t),
                   {.arena = arena}};
    Buffer out = {.arena = arena}, imports = {.arena = arena};
    Table table = {.library_count = htole32((uint32_t)spec->libraries.len),
                   .import_count = htole32((uint32_t)fallbacks.len),
                   .relocated_count = htole32((uint32_t)relocated.len)};
    table.exported = add_text(&texts, spec->exported);
    table.needed = add_list(&texts, spec->needed);
    buffer_bytes(&out, (const char *)&table, sizeof table);
    uint32_t count = 0;
    uint64_t zeros = first_zeros(spec);
    for (uint32_t i = 0; i < spec->libraries.len; i++) {
        const StubLibrary *library = &spec->libraries.at[i];
        TableLibrary row = {.first = htole32(count),
                            .count = htole32((uint32_t)library->imports.len),
                            .at_start = htole32(library->at_start),
                            .in_turn = htole32((uint32_t)spec->load_order.at[i]),
                            .makes_global = htole32(library->calls_back)};
        row.name = add_text(&texts, library->name);
        row.condition = add_text(&texts, library->rule->defer.condition);
        row.versions = add_list(&texts, versions_of(arena, library));
        EACH (import, library->imports) {
            TableImport entry = row_of_import(&texts, import);
            entry.library = htole32(i);
            entry.fallback = htole32((uint32_t)fallbacks.at[count++]);
            entry.zeros = htole32((uint32_t)zeros);
            zeros = after_part(zeros, import->size);
            row.flags |= entry.flags;
            buffer_bytes(&imports, (const char *)&entry, sizeof entry);
        }
        buffer_bytes(&out, (const char *)&row, sizeof row);
    }
    buffer_bytes(&out, buffer_text(&imports), imports.len);
    EACH (entry, relocated)
        buffer_bytes(&out, (const char *)&(uint32_t){htole32(entry->index)}, sizeof(uint32_t));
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
    if (library->fallbacks)
        set_text(ours, "digest", library->fallbacks);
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

static void add_names(Arena *arena, const StubImport *import, size_t place, Extension *extension) {
    EACH (name, import->stub_names)
        PUSH(arena, &extension->symbols, (NewSymbol){*name, place});
}

Extension contents_of(Arena *arena, const StubSpec *spec, Indexes fallbacks) {
    Extension extension = {spec->target, "asneeded_stub", .exported = spec->separate_file};
    size_t place = 0;
    EACH (library, spec->libraries)
        EACH (import, library->imports)
            add_names(arena, import, place++, &extension);
    for (size_t i = 0; i < LOOKUP_STUBS; i++)
        add_names(arena, &spec->lookups[i], place++, &extension);
    PUSH(arena, &extension.contents,
         (NewContents){".rodata.asneeded", table_of(arena, spec, fallbacks)});
    PUSH(arena, &extension.contents, (NewContents){".note.dlopen", note_of(arena, spec)});
    return extension;
}
