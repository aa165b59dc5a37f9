/* Which rules are in force. */
#ifndef ASNEEDED_RULES_LOCATE_H
#define ASNEEDED_RULES_LOCATE_H

#include "os/environment.h"
#include "rules/rules.h"

/*
 * The file that ASNEEDED_RULES names or, if it is unset, the nearest asneeded.rules. NULL if there
 * is none; and also, with an error, if another user could have put it in our way.
 */
const char *rules_locate(Arena *arena, Error *error);

/* Adds that file, whose name is put in `file`, and then what a `run` above us was given. */
bool rules_add_usual(Rules *rules, const char **file, Error *error);

/* The variables that make the values of --rules and --rule the usual rules, in any directory. */
bool rules_pass_on(Strings files, Strings lines, Variables *variables, Error *error);

/* What has been passed on in that way, beside the file. The values are not for showing. */
Strings rules_added(Arena *arena);

#endif
