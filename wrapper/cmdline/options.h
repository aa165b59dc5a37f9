/* What is known about the options of compiler drivers and of linkers. */
#ifndef ASNEEDED_CMDLINE_OPTIONS_H
#define ASNEEDED_CMDLINE_OPTIONS_H

#include "base/text.h"
#include "cmdline/role.h"

typedef struct {
    Role role;
    const char *value; /* NULL for a flag, and where the value is missing */
    size_t span;       /* 2 if the value is the next word, whether or not there is one */
} Option;

/*
 * No table is ever complete. A word that is in none, or that only begins like a row, as
 * -mthread-model does like -m, may take the next word as its value. Whether `next` may be that.
 */
bool option_may_take(Option option, const char *word, const char *next);

/* The names that such a word holds, as "--need=a,b" does a and b. Any may be a symbol to link. */
Strings option_possible_symbols(Arena *arena, Option option, const char *word);

Dialect dialect_of_compiler(const char *path);

/* `next` is NULL at the end of the line. */
Option option_of_driver(Dialect dialect, const char *word, const char *next);
Option option_of_linker(const char *word, const char *next);

#endif
