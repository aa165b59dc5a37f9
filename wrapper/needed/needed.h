/* The engine's interface: the question, and the functions that answer it. */
#ifndef ASNEEDED_NEEDED_NEEDED_H
#define ASNEEDED_NEEDED_NEEDED_H

#include "needed/simulation.h"

/*
 * plugins.c: What the plugins of a tree expect from the process that loads them. No file says which
 * process that is, so it may be any process.
 */

/* Ready once `arena` is set. It lasts no longer than the store. */
typedef struct Plugins {
    Arena *arena;
    Map imports;      /* maps a symbol that a plugin expects from its host to the plugin's path */
    Map weak_imports; /* the same, for weak references */
    Map needs;        /* maps a library's name to the files that the plugins would find for it */
} Plugins;

/* Adds the closure's subject. */
void plugins_add(Plugins *plugins, Arena *scratch, const Closure *closure);

/* What the engine is asked. */

typedef enum {
    DEFER_NOTHING, /* `defer` rules are ignored */
    DEFER_BY_RULES,
    DEFER_ALL_USED, /* as if a final `defer` rule named each library that the file imports from */
} Deferring;

/* Another process that loads the file, or may load it. Its closure is loaded on demand. */
typedef struct {
    const Closure *closure; /* NULL if it has to be loaded, from the next three */
    const char *path;
    const Binary *binary;
    Strings library_path;
    const RuleSet *set; /* the rules for its first file */
} OtherProcess;

typedef VEC(OtherProcess) OtherProcesses;

/* All but the first two fields may be zero. */
typedef struct {
    const Closure *closure; /* with symbols */
    const RuleSet *set;     /* the rules for the file */
    const Loaded *file;     /* whose entries are in question, if that is not the subject */
    Deferring deferring;
    const bool *fixed;     /* for each entry, whether it is not in question, and so stays */
    const Cause *holds;    /* for each entry, a reason to keep it that only the caller knows */
    OtherProcesses others; /* in those that start with the file, their rules apply too */
    const Map *decided;    /* the Verdicts of other files, by their binary_key */
    const Plugins *plugins;
    Process *process; /* of the closure; lets several questions share its caches */
    Timing timing;    /* for DEFER_ALL_USED */
} Question;

/*
 * needed.c: What changes if a DT_NEEDED entry is dropped or deferred? The wrapper, `trim`, `cost`,
 * `why` and `forbid unused` all ask here, and only show the answer.
 */

/* It is safe to apply all the verdicts together. */
Verdicts needed_decide(Arena *arena, const Question *question);

/*
 * Most files use every library that they list, and their direct dependencies are enough to show it.
 * If this function drops and defers nothing, its answer is final, and no closure has to be loaded.
 */
Verdicts needed_precheck(Arena *arena, Loader *loader, const char *path, const Binary *binary,
                         const RuleSet *set, Deferring deferring);

/* host.c: Drops the used entries that `drop` names, if the file's `host` supplies their symbols. */
void needed_drop_for_host(Arena *arena, const Question *question, Verdicts verdicts);

/* proposal.c: The verdicts that follow from the rules and the file's own symbols alone. */

/* No pass has checked these verdicts yet. The closure needs only the file's direct dependencies. */
Verdicts proposal_for(Arena *arena, const Question *question);

/* Keeps the entry. If `defer` was to drop the entry, it is loaded at start instead. */
void proposal_withdraw(Verdict *verdict, Cause cause);

/* The last `keep`, `pin` or `drop` that names a library by any of these names, or NULL. */
const Rule *proposal_rule(const RuleSet *set, Strings names);

/* The `defer` for the entry, or a later `keep` or `pin` that makes an exception to it; or NULL. */
const Rule *proposal_deferring_rule(Arena *arena, RuleSet set, Strings names, const char *entry);

/* Whether `drop` names the entry with more than a catch-all such as "*" or "lib*". */
bool proposal_names_to_drop(Arena *arena, const Question *question, const char *entry);

#endif
