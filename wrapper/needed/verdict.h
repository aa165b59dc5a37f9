/* What becomes of each NEEDED entry of a file, and why. */
#ifndef ASNEEDED_NEEDED_VERDICT_H
#define ASNEEDED_NEEDED_VERDICT_H

#include "elf/prune.h"
#include "loader/binding.h"
#include "needed/reason.h"
#include "rules/rules.h"

typedef enum { FATE_KEPT, FATE_DROPPED, FATE_AT_CALL, FATE_AT_START } Fate;

typedef struct {
    const char *file;    /* what to call the file that has the entry */
    const char *library; /* as the entry spells it */
    Fate fate;
    Cause cause;
    const Rule *rule; /* the one that names it, or NULL */
    bool forced;      /* it is to go whatever its constructors do, as under `drop` */
    bool deferring;   /* it was to load later, so if it stays, that is a refusal */
    Timing timing;    /* as the rule says */
    References taken; /* the file's imports that bind to it, in the order of the file's table */
    const Symbol *not_lazy; /* one of them that is a variable or a weak reference, or NULL */

    /* These are set only for an entry that loads later. */
    bool calls_back;           /* its own tree alone would give it other symbols */
    References called_early;   /* the imports that the file's constructors were seen to call */
    References private_copies; /* read-only variables of which the library must keep its own */
} Verdict;

/* One for each dependency of the file, in order. */
typedef VEC(Verdict) Verdicts;

bool verdict_is_deferred(const Verdict *verdict);

/* Whether a stub can stand for the import. `definition` may be NULL. */
bool import_is_function(const Symbol *import, const Symbol *definition);

/* As the log names its reason. */
const char *verdict_code(const Verdict *verdict);

/* The reason as a clause; what would change it, or NULL; and both together. */
const char *verdict_sentence(Arena *arena, const Verdict *verdict);
const char *verdict_remedy(Arena *arena, const Verdict *verdict);
const char *verdict_text(Arena *arena, const Verdict *verdict);

/* The lines that follow a refusal: its remedy, or the rule that would accept its risk. */
Strings verdict_advice(Arena *arena, const Verdict *verdict);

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
