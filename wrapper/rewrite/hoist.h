/* Puts --as-needed in force for the libraries that it was meant for. */
#ifndef ASNEEDED_REWRITE_HOIST_H
#define ASNEEDED_REWRITE_HOIST_H

#include "cmdline/edit.h"
#include "link/inputs.h"
#include "rules/rules.h"

typedef struct {
    const char *reason; /* why the libraries ahead of any flag are as-needed, or NULL */
    bool covers_driver; /* so are the driver's, which were not as written */
    bool torn;          /* there would be a hoist, but libtool has lost the author's intent */
    bool *loosened;     /* for each item: the edits make it as-needed */
    Edits edits;
} Hoist;

Hoist hoist_plan(Arena *arena, const Command *command, const Inputs *inputs, AsNeededMode mode);

/* Why a library must be linked as written, as a clause. NULL if it may go. */
const char *hoist_protection(Arena *arena, const Hoist *hoist, const Inputs *inputs,
                             const Input *input);

/* The reason to give for an edit that lets this library go. */
const char *hoist_reason(Arena *arena, const Hoist *hoist, const Input *input);

#endif
