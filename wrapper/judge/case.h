/* One file before the judge, and the checks that it goes through. For use inside rules/ only. */
#ifndef ASNEEDED_JUDGE_CASE_H
#define ASNEEDED_JUDGE_CASE_H

#include "judge/judge.h"

typedef struct {
    Arena *arena;
    const Closure *closure;
    const RuleSet *set;
    Loaded **ways;      /* see closure_ways */
    LoadedList reached; /* the libraries that the subject leads to, in load order */
    Findings findings;
} Case;

/* Adds a finding about `library`, which may be NULL. The pointer lasts until the next one. */
Finding *case_report(Case *c, const Rule *rule, Fault fault, const Loaded *library,
                     const char *predicate);

/* The names under which it was asked for and under which it calls itself. */
Strings case_names(const Case *c, const Loaded *library);

/* judge_names.c: which libraries are needed. */
void judge_denied(Case *c);
void judge_unlisted(Case *c);
void judge_required(Case *c);
void judge_conflicts(Case *c);

/* judge_places.c: where they come from. */
void judge_places(Case *c);
void judge_run_path(Case *c);

/* judge_symbols.c: what is taken from them. */
void judge_versions(Case *c);
void judge_unused(Case *c);
void judge_undefined(Case *c);

#endif
