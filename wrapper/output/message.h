/* Lines that start with "asneeded:", and getting text to the user. */
#ifndef ASNEEDED_OUTPUT_MESSAGE_H
#define ASNEEDED_OUTPUT_MESSAGE_H

#include "base/text.h"

typedef enum { LEVEL_PLAIN, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } Level;

void write_message(Buffer *out, Level level, const char *text);

/* One line on standard error, in one write, so that parallel jobs do not mix. */
void say(Arena *arena, Level level, const char *format, ...) PRINTF_LIKE(3);

void say_each(Arena *arena, Level level, Strings texts);

/* Writes to standard output and empties the buffer. If that fails, says so and returns false. */
bool emit(Buffer *out);

/* Rewrites the progress line on standard error. With `done` equal to `total`, clears it. */
void show_progress(Arena *arena, size_t done, size_t total);

#endif
