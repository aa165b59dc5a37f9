/* The symbols that a link's flags and -T scripts refer to, which no object shows. */
#ifndef ASNEEDED_LINK_DEMANDS_H
#define ASNEEDED_LINK_DEMANDS_H

#include "cmdline/command.h"

/* Those of -u, -e, EXTERN and their like. */
Strings demands_gather(Arena *arena, const Command *command);

#endif
