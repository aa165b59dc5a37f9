/* One line of a rules file. */
#ifndef ASNEEDED_RULES_DIRECTIVE_H
#define ASNEEDED_RULES_DIRECTIVE_H

#include "rules/lexer.h"
#include "rules/rules.h"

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
