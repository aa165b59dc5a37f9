/* Makes the stubs that replace deferred libraries, and verifies the output that has them. */
#ifndef ASNEEDED_DEFER_STUBS_H
#define ASNEEDED_DEFER_STUBS_H

#include "defer/runtime/table.h"
#include "elf/analysis.h"
#include "needed/verdict.h"
#include "rules/rules.h"

/*
 * spec.c: From an output as written, and the loader model's view of its entries, to the stubs it
 * needs.
 */

typedef struct {
    const Symbol *symbol;
    const char *label;  /* its name in the output's .dynsym */
    Strings stub_names; /* what the output calls its stub: name, name@V or name@@V; or nothing */
    uint32_t flags;     /* IMPORT_* */
    uint64_t size;      /* of a variable */
    bool private_copy;  /* see Verdict */
    bool called_early;  /* likewise */
    const Rule *status; /* the "else N" that covers it, unless a built-in stand-in defines it */
    bool has_fallback;  /* a stand-in is taken to define it, until that has been compiled */
} StubImport;

typedef struct {
    const char *name; /* as NEEDED has it */
    const Rule *rule;
    const char *fallbacks; /* see spec_fallbacks_digest */
    bool at_start;
    bool calls_back;  /* it would bind differently if it saw only its own dependencies */
    const char *file; /* its real path on this machine, or NULL */
    VEC(StubImport) imports;
} StubLibrary;

typedef struct {
    Target target;
    bool musl, program;
    bool separate_file; /* the stubs are exported, from a library that acts for the output */
    Marks marks;        /* of the output as written */
    const char
        *exported;   /* a symbol that shows whether the output is in the global scope, or NULL */
    Strings needed;  /* the output's entries as written */
    Strings wrapped; /* the names that the line gives to --wrap */
    StubImport lookups[LOOKUP_STUBS]; /* its dlsym and dlvsym; zeroed if they are to have no stub */
    VEC(StubLibrary) libraries;       /* in the order of NEEDED */
    Indexes load_order;
} StubSpec;

/*
 * For those of the subject's entries that the verdicts defer. `tag` is NULL at a link. Otherwise
 * the stubs are for a stubs file, and have the tag in their names.
 */
StubSpec spec_for(Arena *arena, const Closure *closure, Verdicts verdicts, const RuleSet *set,
                  const char *tag);

bool spec_loads_at_start(const StubSpec *spec);
size_t spec_import_count(const StubSpec *spec);

/* What has to be edited in the output, whose table of symbols may be a later link's. */
Detaching spec_detaching(Arena *arena, const StubSpec *spec, const SymbolTable *symbols);

/* Text that differs if the rules give the library other fall-backs. `rule` is its last `defer`. */
const char *spec_fallbacks_digest(Arena *arena, const RuleSet *set, const Rule *rule,
                                  Strings names);

/* The text of the library's stand-in if that is built in, as for a bare "else N"; or NULL. */
const char *spec_built_in(Arena *arena, const StubLibrary *library);

/* Sentences on what may go wrong where a library is absent. */
Strings spec_warnings(Arena *arena, const StubSpec *spec);

/*
 * stubs.c: The object files that stand in for deferred libraries in a link.
 *
 * They are made from the files in runtime/, which are built into asneeded as text and compiled for
 * the output's machine. The compiler is told only numbers. The functions' names, the resolver's
 * table and the dlopen note are written into the object afterwards.
 */

typedef VEC(Strings) Compilers;

typedef struct {
    const char *directory; /* NULL until it has been made */
    const char *store; /* if the caller sets it: a directory in which builds share their objects */
    Strings compiler;  /* the one that has made the objects */
    Strings objects;
    Strings wrapped;      /* the names that the link has to give to --wrap */
    const Rule *bad_rule; /* after a failure: the one whose stand-in does not compile, or NULL */
    Strings said;         /* and the lines that the compiler has printed about that */
} Stubs;

/*
 * Builds them in a directory beside `output`, with the first of the compilers that can; the usual
 * names of C compilers are tried after them. Call stubs_remove whether or not this succeeds.
 */
bool stubs_build(Arena *arena, Stubs *stubs, StubSpec *spec, Compilers compilers,
                 const char *output, Error *error);

void stubs_remove(Arena *arena, const Stubs *stubs);

/* stubbed.c: Whether the output that was linked with stubs is otherwise the output as written. */

/*
 * What to prune from `stubbed`: the entries that `verdicts` marks in the first output, and any
 * other entry from the second link that the stubs do not use. Marked entries that `stubbed` no
 * longer has come last.
 */
Verdicts stubbed_verdicts(Arena *arena, Verdicts verdicts, const Closure *stubbed);

/* NULL, or a clause that says how `stubbed` differs. */
const char *stubbed_difference(Arena *arena, const Closure *written, Verdicts verdicts,
                               const StubSpec *spec, const Closure *stubbed);

#endif
