/* What is decided about a link before it runs. */
#ifndef ASNEEDED_WRAP_PLAN_H
#define ASNEEDED_WRAP_PLAN_H

#include "rewrite/hoist.h"
#include "rewrite/rescue.h"
#include "wrap/call.h"

typedef struct {
    Call *call;
    RuleSet set;
    Map files; /* see code_gather */
    const Inputs *inputs;
    Code *code;
    LtoLink lto;      /* the family is unknown unless an object holds LTO code */
    bool lto_at_risk; /* the link cannot read some object's code */
    Edits fixed;      /* rescues and pins: in every attempt */
    Edits rpaths;     /* for the libraries that are expected to be needed */
    Hoist hoist;      /* its edits are in the first attempt only */
    bool may_drop;    /* the output has to be searched for libraries that can go */
    bool adds_rpaths; /* `add-rpath` names a library on the line */
    bool judged;      /* a rule could fail it */
} Plan;

Plan *plan_link(Call *call);

/* The edits of the first attempt. */
Edits plan_edits(const Plan *plan);

/* Resolves the line, and notes on each library what the rules ask for it. */
Inputs *plan_inputs(const Plan *plan, Store *store, const Hints *hints);

/* Where the toolchain looks for libraries. This may run the compiler. */
Strings plan_system_dirs(const Plan *plan, Target target);

Edits plan_rpaths(const Plan *plan, InputList needed);

/* The rules for the output, given its SONAME. */
RuleSet plan_rules(const Call *call, const char *soname);

/* What to tell the user if the hoist is torn. */
extern const char plan_torn_warning[];

#endif
