/* Edits to a link line that change its DT_NEEDED entries or its run path. */
#ifndef ASNEEDED_REWRITE_LIBRARIES_H
#define ASNEEDED_REWRITE_LIBRARIES_H

#include "cmdline/command.h"
#include "link/inputs.h"
#include "link/result.h"
#include "rules/rules.h"

/* scope.c: Which libraries the line or the rules ask to have dropped, if they are unused. */

typedef struct {
    const char
        *reason; /* why the line's libraries may be dropped, or NULL if only `drop` allows it */
    bool always; /* so may those that the compiler adds */
    bool has_empty_region; /* they would, but libtool has lost the author's intent */
} Scope;

Scope scope_of(Arena *arena, const Command *command, const Inputs *inputs, const RuleSet *set);

/* Whether the input is, or may be, a library that stands ahead of any as-needed flag. */
bool scope_is_ahead(const Input *input);

/* What becomes of each entry of the output's NEEDED list. */
Verdicts scope_verdicts(const LinkResult *result, Scope scope, const RuleSet *set,
                        Deferring deferring);

/* What to tell the user about an empty --no-as-needed region. */
extern const char scope_empty_region_warning[];

/* hoist.c: Moves --as-needed to the front of a plain line, as libtool writes them. */

/*
 * Why the line is not plain, as a clause; or NULL. Any line can be pruned, so these err on that
 * side. The first looks at its words alone, and the second at its files.
 */
const char *hoist_obstacle_in_words(Arena *arena, const Command *command);
const char *hoist_obstacle_in_files(LinkFiles *files, const Command *command, Inputs *inputs,
                                    const RuleSet *set);

/* proof.c: Shows that a hoisted link gives the same program as the line as written would. */

/* NULL if that is shown, and otherwise what is in doubt. The linker has listed the inputs. */
const char *proof_doubt(const LinkResult *hoisted, const RuleSet *set);

/* The same before the link, from the line's own inputs. It saves a second link, and proves nothing.
 */
const char *proof_doubt_before_link(LinkFiles *files, const Command *command, Inputs *inputs,
                                    const RuleSet *set);

/* pin.c: Holds the libraries that `pin` names in NEEDED. */

/*
 * Names the library once more, at the end of the line. No flag reaches one under a script's
 * AS_NEEDED, or gfortran's "--as-needed -lquadmath".
 */
void pin_at_end(Arena *arena, const char *library, const char *reason, Edits *edits);

/* `drivers_words` are as from compiler_linker_line, but for -L. `hints` tell where those libraries
 * are. */
Edits pin_edits(Store *store, const Inputs *inputs, Strings drivers_words, const Hints *hints,
                const RuleSet *set);

/* rpath.c: Edits the run path, for `add-rpath` and `drop-rpath`. */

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
