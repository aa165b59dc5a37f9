/* Holds the libraries that `pin` names in NEEDED. */
#ifndef ASNEEDED_REWRITE_PIN_H
#define ASNEEDED_REWRITE_PIN_H

#include "cmdline/edit.h"
#include "link/inputs.h"
#include "rules/rules.h"

/* `drivers_words` are as from compiler_linker_words, and `hints` tell where those libraries are. */
Edits pin_edits(Store *store, const Inputs *inputs, Strings drivers_words, const Hints *hints,
                const RuleSet *set);

#endif
