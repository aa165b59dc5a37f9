/* Strings, paths and error messages. Nothing here touches the file system. */
#ifndef ASNEEDED_BASE_TEXT_H
#define ASNEEDED_BASE_TEXT_H

#include "base/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

/*
 * text.c: Byte strings, lists of them, and a buffer to build them in. No function here knows a
 * locale.
 */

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

/* path.c: File names as text. Nothing here touches the file system. */

const char *path_base(const char *path);

/* "." for a name without a slash. */
const char *path_dir(Arena *arena, const char *path);

const char *path_join(Arena *arena, const char *dir, const char *name);

/* `path` if it is absolute, or else `path` under `dir`. */
const char *path_from(Arena *arena, const char *dir, const char *path);

/* Without ".", ".." and doubled slashes. Beyond a symlink it may name another file. */
const char *path_clean(Arena *arena, const char *path);

/* Whether `path` is `dir` or lies under it. Both must be clean. */
bool path_is_under(const char *path, const char *dir);

/*
 * Text that is equal for two releases of a file. A version has a dot or follows a dash, as in
 * libz.so.1.3, libbfd-2.40.so and python3.11/a.cpython-311.so. The numbers in plugin1.so and
 * libxml2.so are not versions.
 */
const char *path_without_versions(Arena *arena, const char *path);

/* spelling.c: Suggestions for misspelt words. */

/* `; did you mean "deny"?` for the nearest of `choices`, or "" if none is near. */
const char *spelling_hint(Arena *arena, const char *word, Strings choices);

/* Insertions, deletions, replacements and swaps of neighbours each count as one step. */
size_t spelling_distance(Arena *arena, const char *a, const char *b);

/*
 * error.c: A failure as a value. The first message stays, because later ones are usually its
 * echoes.
 */

typedef struct {
    Arena *arena;
    const char *message; /* NULL until something fails */
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Sets the error and is false, for `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

#endif
