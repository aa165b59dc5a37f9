/* Recognises the test programs with which a build system finds out what a machine has. */
#ifndef ASNEEDED_CMDLINE_PROBE_H
#define ASNEEDED_CMDLINE_PROBE_H

#include "cmdline/command.h"

/* `directory` is the working directory, or NULL if that is not known. */
bool command_is_probe(Arena *arena, const Command *command, const char *directory);

#endif
