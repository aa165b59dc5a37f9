/* Names may hold any bytes. These write them so that they stay text. */
#ifndef ASNEEDED_OUTPUT_ESCAPE_H
#define ASNEEDED_OUTPUT_ESCAPE_H

#include "base/text.h"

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

#endif
