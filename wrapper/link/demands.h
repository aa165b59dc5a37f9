/* The symbols that a link's flags and -T scripts refer to, which no object shows. */
#ifndef ASNEEDED_LINK_DEMANDS_H
#define ASNEEDED_LINK_DEMANDS_H

#include "cmdline/command.h"

typedef struct {
    Strings certain;    /* -u, -e, EXTERN and their like ask for these */
    Strings possible;   /* --wrap and --defsym may lead a reference to these, even a weak one */
    const char *unread; /* a script that could not be read, or NULL */
} Demands;

Demands demands_gather(Arena *arena, const Command *command);

#endif
