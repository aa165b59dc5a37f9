/* Pieces that the output of several commands has. */
#ifndef ASNEEDED_OUTPUT_LINES_H
#define ASNEEDED_OUTPUT_LINES_H

#include "base/text.h"

#include <stdint.h>

/* "31 kB", "2.1 MB" or "36 MB". */
const char *describe_size(Arena *arena, uint64_t bytes);

/* One line for a terminal, whatever bytes its arguments hold. */
void write_linef(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* A line for the files of a Walk's `foreign`, if there are any. */
void write_foreign(Buffer *out, Strings files);

#endif
