/* Text for the user: formats, escaping and messages. */
#ifndef ASNEEDED_OUTPUT_OUTPUT_H
#define ASNEEDED_OUTPUT_OUTPUT_H

#include "base/text.h"

#include <stdint.h>

/* One way to print a command's result. A command's table ends with a row that has no name. */

typedef struct {
    const char *name; /* for --format; "text" is the default */
    void (*write)(Buffer *out, const void *result);
} Format;

/* escape.c: Names may hold any bytes. These write them so that they stay text. */

/* `renames` holds pairs: a scratch path, and what the user knows it by. `text` may be NULL. */
const char *rename_paths(Arena *arena, Strings renames, const char *text);

/*
 * For a terminal or a CI log: control characters, and bytes that are not UTF-8, become \xNN. So
 * does the first character of what GitHub's runner would take for a command.
 */
void write_visible(Buffer *out, const char *text);

/* In JSON a NULL string is null, and a byte that is not UTF-8 becomes the text \xNN. */
void write_json_string(Buffer *out, const char *text);

/* The inside of a quoted string for Graphviz. */
void write_dot(Buffer *out, const char *text);

/* One word for a POSIX shell. */
void write_shell(Buffer *out, const char *text);

/* message.c: Lines that start with "asneeded:", and getting text to the user. */

typedef enum { LEVEL_PLAIN, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } Level;

void write_message(Buffer *out, Level level, const char *text);

/* One line on standard error, in one write, so that parallel jobs do not mix. */
void say(Arena *arena, Level level, const char *format, ...) PRINTF_LIKE(3);

void say_each(Arena *arena, Level level, Strings texts);

/* Writes to standard output and empties the buffer. If that fails, says so and returns false. */
bool emit(Buffer *out);

/* Rewrites the progress line on standard error. With `done` equal to `total`, clears it. */
void show_progress(Arena *arena, size_t done, size_t total);

/* message.c: Pieces that the output of several commands has. */

/* "31 kB", "2.1 MB" or "36 MB". */
const char *describe_size(Arena *arena, uint64_t bytes);

/* One line for a terminal, whatever bytes its arguments hold. */
void write_linef(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* A line for the files of a Walk's `foreign`, if there are any. */
void write_foreign(Buffer *out, Strings files);

/*
 * demangle.c: Shows C++ symbols as C++, through c++filt. Where that is not installed, they stay as
 * they are.
 */

/* Replaces each text by one with its mangled names demangled. */
void demangle_texts(Arena *arena, Strings texts);

/* The same for all that has been written to the buffer. */
void demangle_buffer(Buffer *out);

#endif
