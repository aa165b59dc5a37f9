/* The kinds of finding. Their names are part of the rules language and of every output format. */
#ifndef ASNEEDED_RULES_FAULT_H
#define ASNEEDED_RULES_FAULT_H

#include "base/text.h"

typedef enum {
    FAULT_DENIED,
    FAULT_UNLISTED,
    FAULT_UNLISTED_DEFERRED,
    FAULT_UNCOVERED,
    FAULT_REQUIRED,
    FAULT_TOO_NEW,
    FAULT_MISSING,
    FAULT_ABSENT,
    FAULT_VERSION,
    FAULT_UNLOADABLE,
    FAULT_OUTSIDE,
    FAULT_RPATH,
    FAULT_UNSAFE_RPATH,
    FAULT_CONFLICT,
    FAULT_CLASH,
    FAULT_UNUSED,
    FAULT_UNDEFINED,
    FAULT_UNMATCHED,
    FAULT_UNDECLARED,
    FAULT_SURPLUS,
    FAULT_UNDEFERRABLE,
    FAULT_LOST_CODE,
    FAULT_COUNT,
} Fault;

#define FAULT_BIT(fault) (1U << (fault))

const char *fault_name(Fault fault);

/* One sentence that says what the fault means. */
const char *fault_summary(Fault fault);

/* FAULT_COUNT if no fault has this name. */
Fault fault_named(const char *name);

/* The names that `forbid` and `tolerate` take. The other faults belong to a directive. */
Strings fault_switchable_names(Arena *arena);

#endif
