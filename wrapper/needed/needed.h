/* The engine's interface: the question, and the functions that answer it. */
#ifndef ASNEEDED_NEEDED_NEEDED_H
#define ASNEEDED_NEEDED_NEEDED_H

#include "needed/simulation.h"

/*
 * plugins.c: What the plugins of a tree expect of whatever loads them. No file says which process
 * that is, so it may be any.
 */

/* Ready once `arena` is set. It lasts no longer than the store. */
typedef struct Plugins {
    Arena *arena;
    Map imports;      /* a symbol that a plugin leaves to its host, to that plugin's path */
    Map weak_imports; /* likewise, for one that it can load without */
    Map needs;        /* a library's name, to what the plugins that need it find by themselves */
} Plugins;

/* Adds the closure's subject. */
void plugins_add(Plugins *plugins, Arena *scratch, const Closure *closure);

/* What the engine is asked. */

typedef enum {
    DEFER_NOTHING, /* `defer` rules are passed over */
    DEFER_BY_RULES,
    DEFER_ALL_USED, /* as if a last rule named each library that the file takes a symbol from */
} Deferring;

/* Another process that has the file in it, or may have. It is loaded only if there is need. */
typedef struct {
    const Closure *closure; /* NULL if it has to be loaded, from the next three */
    const char *path;
    const Binary *binary;
    Strings library_path;
    const RuleSet *set; /* of its first file */
} OtherProcess;

typedef VEC(OtherProcess) OtherProcesses;

/* All but the first two fields may be zero. */
typedef struct {
    const Closure *closure; /* with symbols */
    const RuleSet *set;     /* of the file */
    const Loaded *file;     /* whose entries are in question, if that is not the subject */
    Deferring deferring;
    const bool *fixed;     /* for each entry, whether it is not in question, and so stays */
    const Cause *holds;    /* for each entry, a reason to keep it that only the caller knows */
    OtherProcesses others; /* where the file is the first, its rules count too */
    const Map *decided;    /* the Verdicts of other files, by their binary_key */
    const Plugins *plugins;
    Process *process; /* of the closure, so that several questions share what is learnt of it */
    Timing timing;    /* of the rule that DEFER_ALL_USED supposes */
} Question;

/*
 * needed.c: The engine: what changes if a NEEDED entry goes, or loads later? The wrapper, `trim`,
 * `cost`, `why` and `forbid unused` all ask here, and only show the answer.
 */

/* The entries that go or load later can all do so together. */
Verdicts needed_decide(Arena *arena, const Question *question);

/*
 * Most files use all that they need, which their direct libraries are enough to show. If no entry
 * goes or loads later here, this is the answer, and no closure has to be loaded.
 */
Verdicts needed_precheck(Arena *arena, Loader *loader, const char *path, const Binary *binary,
                         const RuleSet *set, Deferring deferring);

/* host.c: lets entries go that the file uses, but that its `host` supplies and `drop` names. */
void needed_drop_for_host(Arena *arena, const Question *question, Verdicts verdicts);

/* proposal.c: What the rules, and a file's own symbols, would have become of its entries. */

/* The guarantee has not been asked yet. The closure needs to have only the file's direct libraries.
 */
Verdicts proposal_for(Arena *arena, const Question *question);

/* Makes the entry stay. One that `defer` was to drop is loaded at start instead. */
void proposal_withdraw(Verdict *verdict, Cause cause);

/* The last `keep`, `pin` or `drop` that names a library by any of these names, or NULL. */
const Rule *proposal_rule(const RuleSet *set, Strings names);

/* The `defer` for the entry, or a later `keep` or `pin` that makes an exception to it; or NULL. */
const Rule *proposal_deferring_rule(Arena *arena, RuleSet set, Strings names, const char *entry);

/* Whether `drop` names the entry with more than a catch-all such as "*" or "lib*". */
bool proposal_names_to_drop(Arena *arena, const Question *question, const char *entry);

#endif
