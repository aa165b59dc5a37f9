/* Respells linker flags for a compiler that rejects their usual form. */
#ifndef ASNEEDED_REWRITE_RESPELL_H
#define ASNEEDED_REWRITE_RESPELL_H

#include "cmdline/edit.h"

Edits respell_edits(Arena *arena, const Command *command);

#endif
