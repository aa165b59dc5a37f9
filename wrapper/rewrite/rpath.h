/* Adds run path entries for the libraries that `add-rpath` names. */
#ifndef ASNEEDED_REWRITE_RPATH_H
#define ASNEEDED_REWRITE_RPATH_H

#include "cmdline/edit.h"
#include "link/inputs.h"

typedef struct {
    const char *directory;   /* the working directory, or NULL */
    const char *ld_run_path; /* the variable, or NULL */
} RpathContext;

/* `needed` is those of the shared inputs that the output needs, or is expected to. */
Edits rpath_edits(Arena *arena, const Command *command, InputList needed, RpathContext context);

#endif
