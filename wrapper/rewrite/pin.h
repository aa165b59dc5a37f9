/* Holds the libraries that `pin` names in NEEDED. */
#ifndef ASNEEDED_REWRITE_PIN_H
#define ASNEEDED_REWRITE_PIN_H

#include "cmdline/edit.h"
#include "link/inputs.h"

Edits pin_edits(Arena *arena, const Inputs *inputs);

#endif
