/* Edits the run path, for `add-rpath` and `drop-rpath`. */
#ifndef ASNEEDED_REWRITE_RPATH_H
#define ASNEEDED_REWRITE_RPATH_H

#include "cmdline/edit.h"
#include "link/inputs.h"
#include "rules/rules.h"

typedef struct {
    const RuleSet *set;
    const Inputs *inputs;
    const char *directory;   /* the working directory, or NULL */
    const char *ld_run_path; /* the variable, or NULL */
} RpathContext;

/* The `add-rpath` that names this library, or NULL. */
const Rule *rpath_rule(Arena *arena, const RuleSet *set, const Input *input);

/*
 * `needed` is those of the shared inputs that the output needs, or is expected to. A rule that
 * cannot be followed adds to `warnings`.
 */
Edits rpath_additions(Arena *arena, const Command *command, InputList needed, RpathContext context,
                      Strings *warnings);

/* The `drop-rpath` that names this entry of a run path, or NULL. */
const Rule *rpath_dropping(const RuleSet *set, const char *entry);

Edits rpath_removals(Arena *arena, const Command *command, const RuleSet *set);

#endif
