/* The symbols that a link's flags and scripts refer to, which no object shows. */
#ifndef ASNEEDED_LINK_DEMANDS_H
#define ASNEEDED_LINK_DEMANDS_H

#include "link/inputs.h"

/* Those of -u, -e, EXTERN and their like, also in scripts that stand among the inputs. */
Strings demands_gather(Arena *arena, const Command *command, const Inputs *inputs);

#endif
