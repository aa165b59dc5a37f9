/* Which libraries the line or the rules ask to have dropped, if they are unused. */
#ifndef ASNEEDED_REWRITE_SCOPE_H
#define ASNEEDED_REWRITE_SCOPE_H

#include "link/result.h"
#include "rules/rules.h"

typedef struct {
    const char *reason;    /* why the line's libraries may go, or NULL if only `drop` lets one */
    bool always;           /* so may those that the compiler adds */
    bool has_empty_region; /* they would, but libtool has lost the author's intent */
} Scope;

Scope scope_of(Arena *arena, const Command *command, const Inputs *inputs, const RuleSet *set);

/* Whether the input is, or may be, a library that stands ahead of any as-needed flag. */
bool scope_is_ahead(const Input *input);

/* What becomes of each entry of the output's NEEDED list. */
Verdicts scope_verdicts(const LinkResult *result, Scope scope, const RuleSet *set,
                        Deferring deferring);

/* What to tell the user about an empty --no-as-needed region. */
extern const char scope_empty_region_warning[];

#endif
