/* Parses the lines of a rules file. For use inside rules/ only. */
#ifndef ASNEEDED_RULES_SYNTAX_H
#define ASNEEDED_RULES_SYNTAX_H

#include "base/text.h"
#include "rules/rules.h"

/* lexer.c: Turns a rules file, in whatever way an editor saved it, into lines of words. */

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

/* directive.c: One line of a rules file. */

/* The file that a line comes from, and where in it the line stands. */
typedef struct {
    Error *error;
    Rules *rules;
    const char *file;      /* for messages */
    const char *dir;       /* where relative paths start */
    const char *stand_ins; /* where a stand-in's path starts; NULL in a built-in preset */
    bool in_section, in_preset;
    bool warn; /* it is included under `warn` */
} Source;

bool directive_parse(const Source *source, const Line *line, Rule *rule);

/* The patterns of a section's heading. */
bool directive_parse_heading(const Source *source, const Line *line, Patterns *patterns);

#endif
