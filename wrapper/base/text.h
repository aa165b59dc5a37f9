/* Byte strings, lists of them, and a buffer to build them in. No function here knows a locale. */
#ifndef ASNEEDED_BASE_TEXT_H
#define ASNEEDED_BASE_TEXT_H

#include "base/vec.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Bytes that may include NUL. One more NUL follows them. */
typedef struct {
    const char *data;
    size_t len;
} Bytes;

/* Ready once `arena` is set. */
typedef struct {
    Arena *arena;
    char *data;
    size_t len, cap;
    Strings renames; /* see rename_paths: it applies to all that is written escaped */
    bool colour;     /* the text is for a terminal that takes escape sequences */
} Buffer;

/* Either string may be NULL, which equals only NULL. */
bool text_equal(const char *a, const char *b);

/* What follows `prefix` in `text`, or NULL if `text` starts otherwise. */
const char *text_after(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
bool text_is_digit(char c);

/* The ending of a noun that follows this number. */
const char *text_plural(size_t count);

/* `words` and `globs` end with NULL. */
bool text_among(const char *text, const char *const *words);
bool text_matches_any(const char *text, const char *const *globs);

char *text_copy(Arena *arena, const char *text);
char *text_slice(Arena *arena, const char *start, size_t len);
char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *text_vformat(Arena *arena, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* "firstsecond" and "file:12". Every compile reads the rules, and a first printf is slow. */
char *text_concat(Arena *arena, const char *first, const char *second);
char *text_place(Arena *arena, const char *file, size_t number);

/* Splits at each of `separators`, and keeps empty parts. */
Strings text_split(Arena *arena, const char *text, const char *separators);

Strings strings_of(Arena *arena, const char *only);

/* All but the first `skipped`, not copied. */
Strings strings_after(Strings strings, size_t skipped);

bool strings_have(Strings strings, const char *text);
void strings_add_once(Arena *arena, Strings *strings, const char *text);
void strings_append(Arena *arena, Strings *strings, Strings more);
void strings_sort(Strings strings);
const char *strings_join(Arena *arena, Strings strings, const char *separator);

/* "a, b and 3 more", with at most `shown` names. */
const char *strings_summary(Arena *arena, Strings strings, size_t shown);

void buffer_bytes(Buffer *buffer, const char *bytes, size_t len);
void buffer_char(Buffer *buffer, char c);
void buffer_add(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
const char *buffer_text(const Buffer *buffer);

#endif
