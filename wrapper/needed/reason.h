/* Every reason why an entry goes, loads later or stays. reason.c has the words for each. */
#ifndef ASNEEDED_NEEDED_REASON_H
#define ASNEEDED_NEEDED_REASON_H

#include <stdbool.h>

typedef enum {
    REASON_NONE,

    /* It goes, or loads later. */
    REASON_UNUSED,
    REASON_DROP,
    REASON_UNCALLED,
    REASON_DEFER,
    REASON_DEFER_LOADED,
    REASON_DEFER_CALLED_EARLY,

    /* It loads at start, and not at its first call. */
    REASON_EXIT_HANDLERS,
    REASON_DESTRUCTOR,
    REASON_OWN_EXIT_ORDER,
    REASON_CONFINED,
    REASON_DLERROR,
    REASON_RELATIVE,
    REASON_ALLOCATOR,
    REASON_OWN_FORWARDER,

    /* The file, the rules or the link line hold it. */
    REASON_USED,
    REASON_VERSION,
    REASON_STUBS,
    REASON_LOADER,
    REASON_FORWARDER,
    REASON_REPEATED,
    REASON_KEEP,
    REASON_PIN,
    REASON_REQUIRE,
    REASON_NEVER,
    REASON_NOT_ASKED,
    REASON_REGION,
    REASON_DRIVER,
    REASON_DEMANDED,
    REASON_UNCLEAR,
    REASON_MISREAD,
    REASON_UNWRITABLE,

    /* The guarantee holds it. */
    REASON_TOO_LARGE,
    REASON_NOT_FOUND,
    REASON_USER_NOT_FOUND,
    REASON_PLACE,
    REASON_UNDERLINKED,
    REASON_REBOUND,
    REASON_DISCARDED_CODE,
    REASON_DISCARDED_VERSION,
    REASON_CONSTRUCTOR,
    REASON_FORWARDED,
    REASON_ORDER,
    REASON_ORDER_OF_CALLS,
    REASON_DLSYM,
    REASON_DLOPEN,
    REASON_DLOPEN_LATE,
    REASON_STACK,
    REASON_PLUGIN_IMPORT,
    REASON_PLUGIN_NEED,

    /* It cannot load later. */
    REASON_ESSENTIAL,
    REASON_MACHINE,
    REASON_VARIABLE,
    REASON_UNTYPED,
    REASON_WEAK,
    REASON_SYMVER,
    REASON_TWO_NAMES,
    REASON_NODLOPEN,
    REASON_TLS,
    REASON_TLS_LARGE,
    REASON_TLS_TOGETHER,
    REASON_TLS_ALIGNED,
    REASON_ALLOCATOR_CALLS,
    REASON_ADDRESS,
    REASON_CALLS_BACK,
    REASON_OUT_OF_SIGHT,
    REASON_PLUGIN_DLERROR,
    REASON_HELD_OPEN,
    REASON_FINALISED_EARLY,
    REASON_FINALISED_LATE,
    REASON_OVERTAKEN,
    REASON_REGISTERED_LATE,

    /* A finished file cannot be pointed at a forwarder. */
    REASON_PRIVILEGED,
    REASON_ADDRESSED,
    REASON_SHADOWED,
    REASON_STARTED_EARLY,
    REASON_PRESUMED,
} Reason;

typedef struct {
    const char *code;     /* as the log names it */
    const char *sentence; /* a clause, with {names} that verdict.c fills in */
    const char *remedy;   /* likewise, or NULL */
    bool yields_to_drop;  /* `drop` and `defer` override it */
    bool bars_stubs;      /* it is nothing to an entry that is only to go */
    bool cured_at_start;  /* a deferred library avoids it by loading at start */
} ReasonRow;

const ReasonRow *reason_row(Reason reason);

/* A reason, and the names for its sentence. Zeroed if there is none. */
typedef struct {
    Reason reason;
    const char *user, *symbol, *library, *other;
    const char *process; /* the file whose process shows it, if that is another */
} Cause;

#endif
