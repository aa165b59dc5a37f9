#include "defer/contents.h"

#include "defer/runtime/table.h"
#include "output/escape.h"

#include <endian.h>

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

static Bytes table_of(Arena *arena, const StubOrder *order) {
    Texts texts = {sizeof(Table), {.arena = arena}};
    EACH (library, order->libraries)
        texts.start += library->functions.len * sizeof(TableFunction);
    Buffer out = {.arena = arena};
    Table table = {add_text(&texts, order->exported)};
    buffer_bytes(&out, (const char *)&table, sizeof table);
    for (uint32_t i = 0; i < order->libraries.len; i++) {
        const StubLibrary *library = &order->libraries.at[i];
        TableFunction row = {.library = add_text(&texts, library->name),
                             .fallback = htole32(library->has_fallback ? i + 1 : 0),
                             .calls_back = htole32(library->calls_back)};
        EACH (function, library->functions) {
            row.name = add_text(&texts, function->name);
            row.version = add_text(&texts, function->version);
            buffer_bytes(&out, (const char *)&row, sizeof row);
        }
    }
    buffer_bytes(&out, buffer_text(&texts.bytes), texts.bytes.len);
    return bytes_of(&out);
}

/* The program starts without any of them, so none is "required". With `else` it also goes on. */
static Bytes note_of(Arena *arena, const StubOrder *order) {
    enum { DLOPEN_METADATA = 0x407c0c0a };
    Buffer json = {.arena = arena};
    buffer_char(&json, '[');
    EACH (library, order->libraries) {
        write_json_comma(&json);
        buffer_char(&json, '{');
        write_json_key(&json, "soname");
        write_json_list(&json, strings_of(arena, library->name));
        write_json_member(&json, "priority", library->has_fallback ? "suggested" : "recommended");
        buffer_char(&json, '}');
    }
    buffer_bytes(&json, "]", sizeof "]");
    const uint32_t header[] = {htole32(sizeof "FDO"), htole32((uint32_t)json.len),
                               htole32(DLOPEN_METADATA)};
    Buffer out = {.arena = arena};
    buffer_bytes(&out, (const char *)header, sizeof header);
    buffer_bytes(&out, "FDO", sizeof "FDO");
    buffer_bytes(&out, json.data, json.len);
    buffer_bytes(&out, "\0\0\0", -json.len % 4);
    return bytes_of(&out);
}

Extension contents_of(Arena *arena, const StubOrder *order) {
    Extension extension = {order->target, .model = "asneeded_stub"};
    size_t place = 0;
    EACH (library, order->libraries) {
        EACH (function, library->functions) {
            EACH (label, function->labels)
                PUSH(arena, &extension.symbols, (NewSymbol){*label, place});
            place++;
        }
    }
    PUSH(arena, &extension.contents, (NewContents){".rodata.asneeded", table_of(arena, order)});
    PUSH(arena, &extension.contents, (NewContents){".note.dlopen", note_of(arena, order)});
    return extension;
}
