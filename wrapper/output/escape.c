#include "output/output.h"

#include <ctype.h>
#include <stdint.h>

/* The length of the UTF-8 character at `text`, or 0 if there is none. */
static size_t decode(const char *text, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)*text;
    *code = first;
    if (first < 0x80)
        return 1;
    if (first < 0xc2 || first > 0xf4)
        return 0;
    size_t len = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    *code = first & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool valid = *code >= smallest[len] && *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff);
    return valid ? len : 0;
}

/* Also the characters that break a line or turn the text around. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

typedef enum { FOR_TERMINAL, FOR_JSON, FOR_DOT } Destination;

const char *rename_paths(Arena *arena, Strings renames, const char *text) {
    for (size_t i = 0; text && i < renames.len; i += 2) {
        const char *from = renames.at[i];
        if (!strstr(text, from))
            continue;
        Buffer renamed = {.arena = arena};
        for (const char *at = NULL; (at = strstr(text, from)); text = at + strlen(from)) {
            buffer_bytes(&renamed, text, (size_t)(at - text));
            buffer_add(&renamed, renames.at[i + 1]);
        }
        buffer_add(&renamed, text);
        text = buffer_text(&renamed);
    }
    return text;
}

/* The runner obeys "##[" anywhere in a line, and "::" after any of Unicode's spaces. */
static bool starts_runner_command(const Buffer *out, const char *text) {
    if (*text == '#')
        return text_after(text, "##[");
    if (*text != ':' || text[1] != ':')
        return false;
    size_t at = out->len;
    while (at && (out->data[at - 1] == ' ' || out->data[at - 1] & 0x80))
        at--;
    return !at || out->data[at - 1] == '\n';
}

static void write_escaped(Buffer *out, const char *text, Destination destination) {
    text = rename_paths(out->arena, out->renames, text);
    while (*text) {
        uint32_t code = 0;
        size_t len = decode(text, &code);
        bool is_unsafe =
            is_control(code) || (destination != FOR_DOT && starts_runner_command(out, text));
        if (len && is_unsafe && destination == FOR_JSON) {
            buffer_format(out, "\\u%04x", code);
        } else if (!len || is_unsafe) {
            buffer_format(out, "%s\\x%02x", destination == FOR_TERMINAL ? "" : "\\",
                          (unsigned char)*text);
            len = 1;
        } else if (code == '&' && destination == FOR_DOT) {
            buffer_add(out, "&amp;");
        } else {
            if ((code == '"' || code == '\\') && destination != FOR_TERMINAL)
                buffer_char(out, '\\');
            buffer_bytes(out, text, len);
        }
        text += len;
    }
}

void write_visible(Buffer *out, const char *text) {
    write_escaped(out, text, FOR_TERMINAL);
}

void write_dot(Buffer *out, const char *text) {
    write_escaped(out, text, FOR_DOT);
}

void write_json_string(Buffer *out, const char *text) {
    if (!text) {
        buffer_add(out, "null");
        return;
    }
    buffer_char(out, '"');
    write_escaped(out, text, FOR_JSON);
    buffer_char(out, '"');
}

void write_shell(Buffer *out, const char *text) {
    bool plain = *text;
    for (const char *c = text; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=.,/:@%", *c));
    if (plain) {
        buffer_add(out, text);
        return;
    }
    buffer_char(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(out, "'\\'");
        buffer_add(out, *text == '\'' ? "'" : (char[]){*text, '\0'});
    }
    buffer_char(out, '\'');
}
