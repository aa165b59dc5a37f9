/*
 * The rule at the top cannot be split into names, because only lld escapes spaces. But every linker
 * follows it with an empty rule for each input, "NAME:" on a line of its own.
 */
#include "base/memory.h"
#include "link/inputs.h"
#include "os/file.h"

enum { LARGEST_DEPFILE = 256 << 20 };

static const char *unescape(Arena *arena, const char *name) {
    Buffer plain = {.arena = arena};
    for (; *name; name++) {
        name += text_after(name, "\\ ") || text_after(name, "\\#") || text_after(name, "$$");
        buffer_char(&plain, *name);
    }
    return buffer_text(&plain);
}

Strings depfile_read(Arena *arena, const char *path) {
    Strings names = {0};
    Bytes text = {0};
    if (!file_read(arena, path, LARGEST_DEPFILE, &text, &(Error){.arena = arena}))
        return names;
    Map seen = {0};
    for (const char *at = text.data; (at = strstr(at, "\n\n"));) {
        at += 2;
        size_t len = strcspn(at, "\n");
        if (len < 2 || at[len - 1] != ':')
            continue;
        const char *name = text_slice(arena, at, len - 1);
        if (strpbrk(name, "\\$") && !file_exists(name))
            name = unescape(arena, name);
        if (map_add(arena, &seen, name, NULL))
            PUSH(arena, &names, name);
    }
    return names;
}
