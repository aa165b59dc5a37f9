/* Turns a rules file, in whatever way an editor saved it, into lines of words. */
#ifndef ASNEEDED_RULES_LEXER_H
#define ASNEEDED_RULES_LEXER_H

#include "base/error.h"

typedef struct {
    const char *text;    /* without quotes and "re:", and with variables expanded */
    const char *pattern; /* the same, but what came from a variable matches only itself */
    bool is_regex;
    size_t column;
} Word;

typedef struct {
    VEC(Word) words;
    bool is_section;
    size_t number;
} Line;

typedef struct {
    Error *error;
    const char *name; /* the file's, for messages */
    const char *at, *end, *line_start;
    size_t line;
    bool has_newlines;
} Lexer;

bool lexer_start(Lexer *lexer, const char *name, Bytes file, Error *error);

/* Skips empty lines, and reuses `line`, which starts zeroed. False at the end, and on an error. */
bool lexer_next(Lexer *lexer, Line *line);

#endif
