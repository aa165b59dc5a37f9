/* Which rules file is in force. */
#ifndef ASNEEDED_RULES_LOCATE_H
#define ASNEEDED_RULES_LOCATE_H

#include "base/error.h"

/*
 * The file that ASNEEDED_RULES names or, if it is unset, the nearest asneeded.rules. NULL if there
 * is none; and also, with an error, if another user could have put it in our way.
 */
const char *rules_locate(Arena *arena, Error *error);

#endif
