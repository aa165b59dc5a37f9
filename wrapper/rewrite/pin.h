/* Holds the libraries that `pin` names in NEEDED. */
#ifndef ASNEEDED_REWRITE_PIN_H
#define ASNEEDED_REWRITE_PIN_H

#include "cmdline/edit.h"
#include "link/inputs.h"
#include "rules/rules.h"

/*
 * Names the library once more, at the end of the line. No flag reaches one under a script's
 * AS_NEEDED, or gfortran's "--as-needed -lquadmath".
 */
void pin_at_end(Arena *arena, const char *library, const char *reason, Edits *edits);

/* `drivers_words` are as from compiler_linker_line, but for -L. `hints` tell where those libraries
 * are. */
Edits pin_edits(Store *store, const Inputs *inputs, Strings drivers_words, const Hints *hints,
                const RuleSet *set);

#endif
