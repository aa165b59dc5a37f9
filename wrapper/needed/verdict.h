/* What becomes of each NEEDED entry of a file, and why. */
#ifndef ASNEEDED_NEEDED_VERDICT_H
#define ASNEEDED_NEEDED_VERDICT_H

#include "elf/prune.h"
#include "loader/binding.h"
#include "needed/reason.h"
#include "rules/rules.h"

typedef enum { FATE_STAYS, FATE_GOES, FATE_AT_CALL, FATE_AT_START } Fate;

typedef struct {
    const char *file;    /* what to call the file that has the entry */
    const char *library; /* as the entry spells it */
    Fate fate;
    Cause cause;
    const Rule *rule; /* the one that names it, or NULL */
    bool forced;      /* `drop` names it, or `defer` with "at call" */
    bool deferring;   /* it was to load later, so if it stays, that is a refusal */
    References taken; /* the file's imports that bind to it, in the order of the file's table */
    bool calls_back;  /* it loads later, and its own tree alone would give it other symbols */
    const char *called_early; /* it loads later, and a constructor can call this of it; or NULL */
} Verdict;

/* One for each dependency of the file, in order. */
typedef VEC(Verdict) Verdicts;

bool verdict_is_deferred(const Verdict *verdict);

/* As the log names its reason. */
const char *verdict_code(const Verdict *verdict);

/* The reason as a clause; what would change it, or NULL; and both together. */
const char *verdict_sentence(Arena *arena, const Verdict *verdict);
const char *verdict_remedy(Arena *arena, const Verdict *verdict);
const char *verdict_text(Arena *arena, const Verdict *verdict);

/* One that lasts as long as `arena` and the store do. */
Verdicts verdicts_copy(Arena *arena, Verdicts verdicts);
Cause cause_copy(Arena *arena, Cause cause);

/* How many entries go or load later. */
size_t verdicts_leaving(Verdicts verdicts);

/* The closure without those entries of its subject. */
const Closure *verdicts_result(Arena *arena, const Closure *closure, Verdicts verdicts);

/* What to take out of the subject's file for that. */
Pruning verdicts_pruning(Arena *arena, const Closure *closure, Verdicts verdicts);

#endif
