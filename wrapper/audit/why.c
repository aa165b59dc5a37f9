#include "audit/why.h"

#include "loader/binding.h"
#include "report/escape.h"

enum { SYMBOLS_SHOWN = 8 };

static const char *name_of(const Why *why, const Loaded *loaded) {
    return loaded->parent ? loaded->name : why->file;
}

static Strings chain_to(Arena *arena, const Why *why, const Loaded *library) {
    return closure_chain(arena, why->closure, closure_ways(arena, why->closure), library);
}

static void write_line(Buffer *out, const char *indent, const char *text) {
    buffer_add(out, indent);
    write_visible(out, text);
    buffer_char(out, '\n');
}

static void write_library(Buffer *out, const Why *why, const Loaded *library) {
    Arena *arena = out->arena;
    write_line(out, "", strings_join(arena, chain_to(out->arena, why, library), " -> "));
    if (!library->found.path) {
        write_line(out, "  ", "it is not found, so what uses it is unknown");
        return;
    }
    write_line(
        out, "  ",
        text_format(arena, "it is %s (%s)", library->found.path, found_by_name(library->found.by)));
    bool used = false;
    EACH (user, why->closure->order) {
        Strings symbols = binding_uses(out->arena, why->closure, *user, library);
        if (symbols.len)
            write_line(out, "  ",
                       text_format(arena, "%s uses %s", name_of(why, *user),
                                   strings_summary(arena, symbols, SYMBOLS_SHOWN)));
        used = used || symbols.len;
    }
    if (!used)
        write_line(out, "  ", "nothing uses it: no symbol is taken from it");
}

static void write_why(Buffer *out, const void *result) {
    const Why *why = result;
    if (!why->libraries.len)
        write_line(out, "", text_format(out->arena, "%s does not load %s", why->file, why->wanted));
    EACH (library, why->libraries)
        write_library(out, why, *library);
}

static void write_users_json(Buffer *out, const Why *why, const Loaded *library) {
    EACH (user, why->closure->order) {
        Strings symbols = binding_uses(out->arena, why->closure, *user, library);
        if (!symbols.len)
            continue;
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", name_of(why, *user));
        write_json_key(out, "symbols");
        write_json_list(out, symbols);
        buffer_char(out, '}');
    }
}

static void write_why_json(Buffer *out, const void *result) {
    const Why *why = result;
    buffer_add(out, "{\"version\":1");
    write_json_member(out, "file", why->file);
    buffer_add(out, ",\"libraries\":[");
    EACH (library, why->libraries) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", (*library)->name);
        write_json_member(out, "path", (*library)->found.path);
        write_json_key(out, "chain");
        write_json_list(out, chain_to(out->arena, why, *library));
        buffer_add(out, ",\"users\":[");
        write_users_json(out, why, *library);
        buffer_add(out, "]}");
    }
    buffer_add(out, "]}\n");
}

const Format why_formats[] = {{"text", write_why}, {"json", write_why_json}, {0}};
