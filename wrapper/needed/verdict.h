/* The engine's answer: what happens to each DT_NEEDED entry, and why. */
#ifndef ASNEEDED_NEEDED_VERDICT_H
#define ASNEEDED_NEEDED_VERDICT_H

#include "elf/edit.h"
#include "loader/closure.h"
#include "rules/rules.h"

/* reason.c: Every reason why an entry is dropped, deferred or kept, and its text. */

typedef enum {
    REASON_NONE,

    /* It is dropped or deferred. */
    REASON_UNUSED,
    REASON_DROP,
    REASON_HOST,
    REASON_UNCALLED,
    REASON_DEFER,
    REASON_DEFER_LOADED,
    REASON_DEFER_CALLED_EARLY,

    /* The file, the rules or the link line keep it. */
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

    /* The guarantee for dropping keeps it. */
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

    /* It cannot be deferred. */
    REASON_ESSENTIAL,
    REASON_MACHINE,
    REASON_SYMVER,
    REASON_TWO_NAMES,
    REASON_RELOCATION,
    REASON_THREAD_LOCAL,
    REASON_FIXED_ADDRESS,
    REASON_NOT_LAZY,
    REASON_COPIED,
    REASON_EARLY_CALL,
    REASON_NODLOPEN,
    REASON_DLOPEN_STACK,
    REASON_TLS,
    REASON_TLS_TOGETHER,
    REASON_TLS_ALIGNED,
    REASON_ALLOCATOR_CALLS,
    REASON_OUT_OF_SCOPE,
    REASON_NEEDS_RELINK,

    /* It can be deferred if the rule accepts a risk. */
    REASON_CALLS_BACK,
    REASON_HELD_OPEN,
    REASON_MUSL_DESTRUCTORS,
    REASON_ALLOCATOR,
    REASON_DESTRUCTOR_CALLS,
} Reason;

typedef enum { BLOCKS_BOTH, BLOCKS_DROPPING, BLOCKS_DEFERRING } Blocks;

typedef struct {
    const char *code;     /* as the log names it */
    const char *sentence; /* a clause, with {names} that verdict.c fills in */
    const char *remedy;   /* likewise, or NULL */
    Timing accepted_by;   /* "at start" and "at call", or "at call" alone, accept this risk */
    bool only_lazy;       /* under "at call", leaving out those words may cure it */

    /* For a reason that is known before any process is simulated. */
    bool yields_to_drop; /* `drop` and `defer` override it */
    Blocks blocks;
} ReasonRow;

const ReasonRow *reason_row(Reason reason);

/* A reason, and the names for its sentence. Zeroed if there is none. */
typedef struct {
    Reason reason;
    const char *user;    /* the file that makes the reference */
    const char *symbol;  /* that it refers to */
    const char *library; /* that defines the symbol, or that is loaded */
    const char *other;   /* a third file */
    const char *callee;  /* a function that `user` calls */
    const char *version; /* a symbol version */
    const char *origin;  /* the file:line of a rule other than the verdict's */
    const char *detail;  /* words that complete the sentence */
    const char *process; /* the first file of the process that shows it, if that is another */
} Cause;

/* The text fields of a Cause, each with the {name} that stands for it in a sentence. */
enum { CAUSE_FIELDS = 9 };
const char *cause_field_name(size_t field);
const char **cause_field(Cause *cause, size_t field);

/* verdict.c */

typedef enum { FATE_KEPT, FATE_DROPPED, FATE_AT_CALL, FATE_AT_START } Fate;

typedef struct {
    const char *file;    /* what to call the file that has the entry */
    const char *library; /* as the entry spells it */
    Fate fate;
    Cause cause;
    const Rule *rule; /* the one that names it, or NULL */
    bool forced;      /* it is to be dropped whatever its constructors do, as under `drop` */
    bool deferring;   /* it was to be deferred, so keeping it is a refusal */
    Timing timing;    /* as the rule says */
    References taken; /* the file's imports that bind to it, in the order of the file's table */
    const Symbol *not_lazy; /* one of them that is a variable or a weak reference, or NULL */

    /* These are set only for a deferred entry. */
    bool calls_back;           /* it would bind differently if it saw only its own dependencies */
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

/* A copy that lasts as long as `arena` and the store do. */
Verdicts verdicts_copy(Arena *arena, Verdicts verdicts);
Cause cause_copy(Arena *arena, Cause cause);

/* How many entries are dropped or deferred. */
size_t verdicts_removed(Verdicts verdicts);

/* The closure without the dropped and deferred entries of its subject. */
const Closure *verdicts_result(Arena *arena, const Closure *closure, Verdicts verdicts);

/* The edit that removes those entries from the subject's file. */
Pruning verdicts_pruning(Arena *arena, const Closure *closure, Verdicts verdicts);

#endif
