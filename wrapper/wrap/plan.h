/* What is decided about a link before it runs. It is constant once made. */
#ifndef ASNEEDED_WRAP_PLAN_H
#define ASNEEDED_WRAP_PLAN_H

#include "rewrite/libraries.h"
#include "rewrite/repair.h"
#include "wrap/call.h"

typedef enum {
    DROP_NOTHING,  /* no library is to be dropped */
    DROP_BY_HOIST, /* --as-needed goes to the front, and the result is proved */
    DROP_BY_PRUNE, /* the line is linked as written, and unused entries leave the output */
} DropMethod;

typedef struct {
    const Call *call;
    LinkFiles *files;
    RuleSet set;
    const Inputs *inputs;    /* as far as the line alone tells */
    Strings *compilers_line; /* for plan.c, once it has been asked for */
    Scope scope;
    DropMethod method;
    const char *method_reason; /* a clause, unless that is DROP_NOTHING */

    Edits by_rules;     /* `pin` and `drop-rpath` */
    Edits stubs;        /* for the second link of `defer` */
    Edits lto_flags;    /* for LTO code that the line would not read */
    Edits rpaths;       /* `add-rpath`, for the libraries that are expected to be needed */
    InputList supplied; /* the compiler's libraries that a first link has shown to need that too */

    bool repeatable;   /* a second link would read what the first did */
    bool judged;       /* a rule could fail it */
    bool adds_rpaths;  /* there is an `add-rpath` to follow */
    bool drops_rpaths; /* `drop-rpath` names an entry on the line */
    bool lto_at_risk;  /* the link cannot read some object's code */
    bool lto_may_hide; /* it has archives, which are opened only if the result looks wrong */

    Strings notes;    /* why this plan has followed another */
    Strings warnings; /* what a rule could not do */
} Plan;

const Plan *plan_link(const Call *call);

/* All the edits that it makes to its call's command. */
Edits plan_edits(const Plan *plan);

/* Whether a rule concerns the output's run path, which then has to be read. */
bool plan_checks_run_path(const Plan *plan);

/* Whether any section has a `defer`. What links against a deferring library is looked at too. */
bool plan_checks_deferring(const Plan *plan);

/* Where the toolchain looks for libraries. This may run the compiler. */
SystemDirs plan_system_dirs(const Plan *plan, Target target);

/* What the link can do with this code, which may mean asking the compiler. */
LtoLink plan_lto(const Plan *plan, const Code *code);

/* What the compiler adds to the linker's line, as compiler_linker_line gives it but for -L. */
Strings plan_drivers_words(const Plan *plan);

/* Whether the toolchain adds this input, or finds it in a directory of its own. */
bool plan_is_supplied(const Plan *plan, const Input *input);

/* The other inputs, without the objects. */
InputList plan_users_inputs(const Plan *plan);

Edits plan_rpaths(const Plan *plan, InputList needed, Strings *warnings);

#endif
