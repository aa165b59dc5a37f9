#include "base/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

bool text_equal(const char *a, const char *b) {
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

const char *text_after(const char *text, const char *prefix) {
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool text_ends(const char *text, const char *suffix) {
    size_t len = strlen(text);
    size_t tail = strlen(suffix);
    return len >= tail && memcmp(text + len - tail, suffix, tail) == 0;
}

bool text_is_digit(char c) {
    return c >= '0' && c <= '9';
}

const char *text_plural(size_t count) {
    return count == 1 ? "" : "s";
}

bool text_among(const char *text, const char *const *words) {
    for (; *words; words++)
        if (text_equal(text, *words))
            return true;
    return false;
}

static bool is_wildcard(char c) {
    return c == '*' || c == '?' || c == '[' || c == '\\';
}

/* A glob's first plain letters rule most texts out, at far less cost than fnmatch. */
static bool matches_glob(const char *text, const char *glob) {
    for (; !is_wildcard(*glob); glob++, text++)
        if (*glob != *text || !*glob)
            return *glob == *text;
    if (*glob == '*' && !is_wildcard(glob[1]) && !strchr(text, glob[1]))
        return false;
    return fnmatch(glob, text, 0) == 0;
}

bool text_matches_any(const char *text, const char *const *globs) {
    for (; *globs; globs++)
        if (matches_glob(text, *globs))
            return true;
    return false;
}

char *text_slice(Arena *arena, const char *start, size_t len) {
    char *copy = memcpy(arena_bytes(arena, len + 1), start, len);
    copy[len] = '\0';
    return copy;
}

char *text_copy(Arena *arena, const char *text) {
    return text_slice(arena, text, strlen(text));
}

char *text_vformat(Arena *arena, const char *format, va_list args) {
    char usual[256];
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(usual, sizeof usual, format, again);
    va_end(again);
    if (len < (int)sizeof usual)
        return text_slice(arena, usual, len < 0 ? 0 : (size_t)len);
    char *text = arena_bytes(arena, (size_t)len + 1);
    vsnprintf(text, (size_t)len + 1, format, args);
    return text;
}

char *text_format(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = text_vformat(arena, format, args);
    va_end(args);
    return text;
}

char *text_concat(Arena *arena, const char *first, const char *second) {
    char *text = arena_bytes(arena, strlen(first) + strlen(second) + 1);
    stpcpy(stpcpy(text, first), second);
    return text;
}

char *text_place(Arena *arena, const char *file, size_t number) {
    char suffix[24] = "";
    char *start = &suffix[sizeof suffix - 1];
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    *--start = ':';
    return text_concat(arena, file, start);
}

Strings text_split(Arena *arena, const char *text, const char *separators) {
    Strings parts = {0};
    for (;;) {
        size_t len = strcspn(text, separators);
        PUSH(arena, &parts, text_slice(arena, text, len));
        if (!text[len])
            return parts;
        text += len + 1;
    }
}

Strings strings_of(Arena *arena, const char *only) {
    Strings strings = {0};
    PUSH(arena, &strings, only);
    return strings;
}

Strings strings_after(Strings strings, size_t skipped) {
    return (Strings){.at = strings.at + skipped, .len = strings.len - skipped};
}

bool strings_have(Strings strings, const char *text) {
    EACH (item, strings)
        if (text_equal(*item, text))
            return true;
    return false;
}

void strings_add_once(Arena *arena, Strings *strings, const char *text) {
    if (!strings_have(*strings, text))
        PUSH(arena, strings, text);
}

void strings_append(Arena *arena, Strings *strings, Strings more) {
    EACH (item, more)
        PUSH(arena, strings, *item);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings strings) {
    if (strings.len > 1)
        qsort(strings.at, strings.len, sizeof *strings.at, compare_strings);
}

const char *strings_join(Arena *arena, Strings strings, const char *separator) {
    Buffer joined = {.arena = arena};
    EACH (item, strings) {
        if (item != strings.at)
            buffer_add(&joined, separator);
        buffer_add(&joined, *item);
    }
    return buffer_text(&joined);
}

const char *strings_summary(Arena *arena, Strings strings, size_t shown) {
    if (strings.len <= shown)
        return strings_join(arena, strings, ", ");
    Strings first = {.at = strings.at, .len = shown};
    return text_format(arena, "%s and %zu more", strings_join(arena, first, ", "),
                       strings.len - shown);
}

void buffer_bytes(Buffer *buffer, const char *bytes, size_t len) {
    if (!buffer->data || buffer->len + len >= buffer->cap) {
        buffer->cap = (buffer->len + len) * 2 + 16;
        char *larger = arena_bytes(buffer->arena, buffer->cap);
        buffer->data = buffer->data ? memcpy(larger, buffer->data, buffer->len) : larger;
    }
    memcpy(buffer->data + buffer->len, bytes, len);
    buffer->len += len;
    buffer->data[buffer->len] = '\0';
}

void buffer_char(Buffer *buffer, char c) {
    buffer_bytes(buffer, &c, 1);
}

void buffer_add(Buffer *buffer, const char *text) {
    buffer_bytes(buffer, text, strlen(text));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list args;
    va_start(args, format);
    buffer_add(buffer, text_vformat(buffer->arena, format, args));
    va_end(args);
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? buffer->data : "";
}
