/* A link from start to finish: the attempts, the verdict, and what the user sees of them. */
#ifndef ASNEEDED_WRAP_LINK_H
#define ASNEEDED_WRAP_LINK_H

#include "wrap/plan.h"

typedef struct {
    int status;    /* the real tool's, as from wait */
    bool rejected; /* the output broke a rule, and is deleted */
    bool unjudged; /* it could not be judged, and is deleted */
} LinkEnd;

/* Whether anything has to happen after the real tool has run. */
bool link_needs_watching(const Plan *plan);

LinkEnd link_run(const Plan *plan);

#endif
