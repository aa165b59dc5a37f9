/* One file on its way through the checks. For use inside judge/ only. */
#ifndef ASNEEDED_JUDGE_INSPECTION_H
#define ASNEEDED_JUDGE_INSPECTION_H

#include "judge/finding.h"
#include "loader/closure.h"
#include "rules/rules.h"

typedef struct {
    Arena *arena;
    const Closure *closure;
    const RuleSet *set;
    bool at_link_time;
    Loaded **reached_from; /* see closure_reached_from */
    LoadedList reached;    /* the libraries that the subject leads to, in load order */
    Fault fault;           /* the one that is being checked */
    const Rule *forbid;    /* the rule that turned it on, if `forbid` does that */
    Findings findings;
} Inspection;

Inspection inspection_start(Arena *arena, const Closure *closure, const RuleSet *set,
                            bool at_link_time);

/* Adds a finding about `library`, which may be NULL. The pointer lasts until the next one. */
Finding *inspection_report(Inspection *in, const Rule *rule, const Loaded *library,
                           const char *predicate);

/* Whether it is the subject, or one of the libraries that the subject leads to. */
bool inspection_leads_to(const Inspection *in, const Loaded *file);

/* "needs WHAT" for the subject itself, and "loads libA.so, which needs WHAT" for a library. */
const char *inspection_predicate(const Inspection *in, const Loaded *file, const char *what);

/* The names that a NEEDED entry goes by. At a link, libpng16.so.16 is also -lpng. */
Strings inspection_needed_names(const Inspection *in, const char *needed);

/* Those, and the names under which the library calls itself. */
Strings inspection_names(const Inspection *in, const Loaded *library);

/* For each position, whether only `system` libraries lead to it. The target machine supplies those.
 */
const bool *inspection_system_libraries(const Inspection *in);

#endif
