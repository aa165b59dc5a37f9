/* The symbols that a link's flags and -T scripts refer to, which no object shows. */
#ifndef ASNEEDED_LINK_DEMANDS_H
#define ASNEEDED_LINK_DEMANDS_H

#include "cmdline/command.h"

typedef struct {
    Strings symbols; /* -u, -e, --defsym, EXTERN and their like ask for these */
    Strings wrapped; /* a reference to NAME goes to __wrap_NAME, and one to __real_NAME to NAME */
    const char *unread; /* a script that could not be read, or NULL */
} Demands;

Demands demands_gather(Arena *arena, const Command *command);

#endif
