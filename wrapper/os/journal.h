/* A file of lines that many processes append to. */
#ifndef ASNEEDED_OS_JOURNAL_H
#define ASNEEDED_OS_JOURNAL_H

#include "base/error.h"

/* Adds the whole line or none of it. `line` has no newline. */
bool journal_append(Arena *arena, const char *path, const char *line, Error *error);

#endif
