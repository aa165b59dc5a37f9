/* One line of a rules file. */
#ifndef ASNEEDED_RULES_DIRECTIVE_H
#define ASNEEDED_RULES_DIRECTIVE_H

#include "rules/lexer.h"
#include "rules/rules.h"

/* Where a line stands. */
typedef struct {
    Error *error;
    Matcher *matcher;
    const char *file; /* for messages */
    const char *dir;  /* where relative paths start */
    bool in_section;
    bool warn; /* it is included under `warn` */
} Setting;

bool directive_parse(const Setting *setting, const Line *line, Rule *rule);

/* The patterns of a section's heading. */
bool directive_parse_heading(const Setting *setting, const Line *line, Patterns *patterns);

#endif
