#include "base/memory.h"
#include "os/process.h"
#include "output/output.h"

#include <ctype.h>

enum { NAMES_PER_CALL = 128 };

/* The next mangled name at or after `from`, or NULL. A part of a file's name is not one. */
static const char *next_name(const char *text, const char *from, size_t *len) {
    for (const char *at = from; (at = strstr(at, "_Z")); at += *len) {
        for (*len = 0; isalnum((unsigned char)at[*len]) || at[*len] == '_';)
            ++*len;
        if ((at == text || strchr(" \n", at[-1])) && strchr(" \n,;:@", at[*len]))
            return at;
    }
    return NULL;
}

/* c++filt prints one line for each argument. */
static void ask_filter(Arena *arena, Strings names, Map *demangled) {
    for (size_t first = 0; first < names.len; first += NAMES_PER_CALL) {
        Strings argv = strings_of(arena, "c++filt");
        for (size_t i = first; i < names.len && i < first + NAMES_PER_CALL; i++)
            PUSH(arena, &argv, names.at[i]);
        const char *said = process_ask(arena, argv);
        Strings lines = text_split(arena, said ? said : "", "\n");
        if (lines.len != argv.len)
            return;
        for (size_t i = 1; i < argv.len; i++)
            map_put(arena, demangled, argv.at[i], text_copy(arena, lines.at[i - 1]));
    }
}

void demangle_texts(Arena *arena, Strings texts) {
    Map demangled = {0};
    Strings names = {0};
    size_t len = 0;
    EACH (text, texts) {
        for (const char *at = *text; (at = next_name(*text, at, &len)); at += len) {
            const char *name = text_slice(arena, at, len);
            if (map_add(arena, &demangled, name, NULL))
                PUSH(arena, &names, name);
        }
    }
    ask_filter(arena, names, &demangled);
    for (size_t i = 0; names.len && i < texts.len; i++) {
        Buffer result = {.arena = arena};
        const char *rest = texts.at[i];
        for (const char *at = NULL; (at = next_name(texts.at[i], rest, &len)); rest = at + len) {
            const char *name = text_slice(arena, at, len);
            const char *readable = map_get(&demangled, name);
            buffer_bytes(&result, rest, (size_t)(at - rest));
            write_visible(&result, readable ? readable : name);
        }
        buffer_add(&result, rest);
        texts.at[i] = buffer_text(&result);
    }
}

void demangle_buffer(Buffer *out) {
    const char *text = text_copy(out->arena, buffer_text(out));
    demangle_texts(out->arena, (Strings){&text, 1, 1});
    out->len = 0;
    buffer_add(out, text);
}
