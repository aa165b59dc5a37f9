/* Repairs one compiler's LTO flags for another. */
#ifndef ASNEEDED_REWRITE_LTO_H
#define ASNEEDED_REWRITE_LTO_H

#include "cmdline/edit.h"
#include "os/compiler.h"
#include "rules/rules.h"

bool lto_is_flag(const char *word);

/* Whether there is any flag that makes it worth asking which compiler this is. */
bool lto_has_flags(const Command *command);

Edits lto_repair(Arena *arena, const Command *command, LtoMode mode, Compiler compiler);

/* Removes lld's --lto and --thinlto options, for a linker that rejects them. */
Edits lto_remove_linker_options(Arena *arena, const Command *command, const char *reason);

typedef enum { LTO_UNSTATED, LTO_ENABLED, LTO_DISABLED } LtoState;

/* What the last of -flto and -fno-lto says. */
LtoState lto_state(const Command *command);

#endif
