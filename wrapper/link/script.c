#include "base/text.h"
#include "link/inputs.h"
#include "os/file.h"

enum { LARGEST_SCRIPT = 1 << 20 };

static const char separators[] = " \t\r\n,;";

/* A word, "(" or ")". NULL at the end. */
static const char *next_token(Arena *arena, const char **cursor) {
    const char *at = *cursor + strspn(*cursor, separators);
    while (text_after(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        if (!end)
            return NULL;
        at = end + 2 + strspn(end + 2, separators);
    }
    if (!*at)
        return NULL;
    bool quoted = *at == '"';
    at += quoted;
    size_t len = quoted ? strcspn(at, "\"") : strcspn(at, " \t\r\n,;()");
    len += !quoted && len == 0;
    *cursor = at + len + (quoted && at[len]);
    return text_slice(arena, at, len);
}

static bool parse_list(Arena *arena, const char **cursor, ScriptInputs *inputs) {
    if (!text_equal(next_token(arena, cursor), "("))
        return false;
    bool as_needed = false;
    for (const char *token = NULL; (token = next_token(arena, cursor));) {
        if (text_equal(token, ")")) {
            if (!as_needed)
                return true;
            as_needed = false;
        } else if (text_equal(token, "AS_NEEDED")) {
            if (as_needed || !text_equal(next_token(arena, cursor), "("))
                return false;
            as_needed = true;
        } else {
            PUSH(arena, inputs, (ScriptInput){token, as_needed});
        }
    }
    return false;
}

bool script_parse(Arena *arena, const char *text, ScriptInputs *inputs) {
    for (const char *token = NULL; (token = next_token(arena, &text));) {
        bool lists = text_equal(token, "INPUT") || text_equal(token, "GROUP");
        bool harmless = text_equal(token, "OUTPUT_FORMAT") || text_equal(token, "OUTPUT_ARCH");
        ScriptInputs ignored = {0};
        if (!(lists || harmless) || !parse_list(arena, &text, lists ? inputs : &ignored))
            return false;
    }
    return true;
}

Strings script_references(Arena *arena, const char *text) {
    ScriptInputs listed = {0};
    for (const char *token = NULL; (token = next_token(arena, &text));)
        if (text_equal(token, "EXTERN") || text_equal(token, "ENTRY"))
            parse_list(arena, &text, &listed);
    Strings names = {0};
    EACH (entry, listed)
        PUSH(arena, &names, entry->name);
    return names;
}

const char *script_read(Arena *arena, const char *path) {
    Bytes text = {0};
    file_read(arena, path, LARGEST_SCRIPT, &text, &(Error){.arena = arena});
    return text.data;
}

/* Linkers look for a script in the working directory, and then where they look for libraries. */
static Strings script_demands(Arena *arena, const Command *command, const char *name) {
    const char *text = script_read(arena, name);
    Strings dirs = command_values(arena, command, ROLE_LIBRARY_DIR);
    for (size_t i = 0; i < dirs.len && !text; i++)
        text = script_read(arena, path_join(arena, dirs.at[i], name));
    return text ? script_references(arena, text) : (Strings){0};
}

Strings demands_gather(Arena *arena, const Command *command, const Inputs *inputs) {
    Strings symbols = command_symbols(arena, command);
    Strings scripts = command_values(arena, command, ROLE_SCRIPT);
    EACH (name, scripts)
        strings_append(arena, &symbols, script_demands(arena, command, *name));
    /* A script that does more than list files is an unknown input. */
    EACH (input, inputs->all) {
        const char *text =
            input->kind == INPUT_UNKNOWN && input->path ? script_read(arena, input->path) : NULL;
        if (text)
            strings_append(arena, &symbols, script_references(arena, text));
    }
    return symbols;
}
