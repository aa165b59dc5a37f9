/* From an output as written, and the loader model's view of its entries, to the stubs it needs. */
#ifndef ASNEEDED_DEFER_SPEC_H
#define ASNEEDED_DEFER_SPEC_H

#include "elf/marks.h"
#include "needed/verdict.h"
#include "rules/rules.h"

typedef struct {
    const char *name;
    const char *version; /* NULL if it has none */
    Strings labels;      /* what the output's objects may call it: "name", "name@VERSION" */
    bool returns_status; /* "else N" covers it, unless a built-in stand-in defines it */
} StubFunction;

typedef struct {
    const char *name; /* as NEEDED has it */
    const Rule *rule;
    bool at_start;
    bool calls_back;  /* its own dependencies alone would give it other symbols */
    const char *file; /* its real path on this machine, or NULL */
    VEC(StubFunction) functions;
} StubLibrary;

typedef struct {
    Target target;
    bool musl, program;
    bool forwarder;       /* the stubs are exported, from a library that acts for the output */
    Marks marks;          /* of the output as written */
    const char *exported; /* by which to see if the output is global, or NULL */
    Strings wrapped;      /* the names that the line gives to --wrap */
    VEC(StubLibrary) libraries; /* in the order of NEEDED */
} StubSpec;

/* For those of the subject's entries that the verdicts defer. */
StubSpec spec_for(Arena *arena, const Closure *closure, Verdicts verdicts, Matcher *matcher);

/* The text of the library's stand-in if that is built in, as for a bare "else N"; or NULL. */
const char *spec_built_in(Arena *arena, const StubLibrary *library);

/* A sentence if its "else N" may pass for a pointer, or NULL. */
const char *spec_warning(Arena *arena, const StubLibrary *library);

#endif
