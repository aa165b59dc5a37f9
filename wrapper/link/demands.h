/* The symbols that a link's flags and scripts refer to, which no object shows. */
#ifndef ASNEEDED_LINK_DEMANDS_H
#define ASNEEDED_LINK_DEMANDS_H

#include "link/inputs.h"

/* Those of -u, -e, EXTERN and their like. */
Strings demands_gather(Arena *arena, const Command *command);

/* Those of the scripts that stand among the inputs, without -T. */
Strings demands_of_inputs(Arena *arena, const Inputs *inputs);

#endif
