/* From an output as written, and the loader model's view of its entries, to the stubs it needs. */
#ifndef ASNEEDED_DEFER_SPEC_H
#define ASNEEDED_DEFER_SPEC_H

#include "defer/runtime/table.h"
#include "elf/marks.h"
#include "needed/verdict.h"
#include "rules/rules.h"

typedef struct {
    const Symbol *symbol;
    const char *label;  /* its name in the output's .dynsym */
    Strings stub_names; /* what the output calls its stub: "name", "name@VERSION"; or nothing */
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
    bool calls_back;  /* its own dependencies alone would give it other symbols */
    const char *file; /* its real path on this machine, or NULL */
    VEC(StubImport) imports;
} StubLibrary;

typedef struct {
    Target target;
    bool musl, program;
    bool separate_file;   /* the stubs are exported, from a library that acts for the output */
    Marks marks;          /* of the output as written */
    const char *exported; /* by which to see if the output is global, or NULL */
    Strings needed;       /* the output's entries as written */
    Strings wrapped;      /* the names that the line gives to --wrap */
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

#endif
