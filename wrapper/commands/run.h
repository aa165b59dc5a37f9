/* What `run` and `env` share. */
#ifndef ASNEEDED_COMMANDS_RUN_H
#define ASNEEDED_COMMANDS_RUN_H

#include "commands/usage.h"
#include "os/environment.h"

/* Makes the shims, checks the rules, and sets the variables, which it also lists. */
bool run_enter_build(const Options *options, Variables *variables, Error *error);

#endif
