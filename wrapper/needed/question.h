/* What the engine is asked. */
#ifndef ASNEEDED_NEEDED_QUESTION_H
#define ASNEEDED_NEEDED_QUESTION_H

#include "needed/plugins.h"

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

#endif
