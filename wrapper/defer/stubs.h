/*
 * The object files that stand in for deferred libraries in a link.
 *
 * They are made from the files in runtime/, which are built into asneeded as text and compiled for
 * the output's machine. The compiler is told only numbers. The functions' names, the resolver's
 * table and the dlopen note are written into the object afterwards.
 */
#ifndef ASNEEDED_DEFER_STUBS_H
#define ASNEEDED_DEFER_STUBS_H

#include "base/error.h"
#include "elf/marks.h"
#include "elf/target.h"

typedef struct {
    const char *name;
    const char *version; /* NULL if it has none */
    Strings labels;      /* what the output's objects may call it: "name", "name@VERSION" */
} StubFunction;

typedef struct {
    const char *name; /* as NEEDED has it */
    bool has_fallback;
    long long fallback;
    bool calls_back; /* its own dependencies alone would give it other symbols */
    VEC(StubFunction) functions;
} StubLibrary;

typedef struct {
    Target target;
    bool musl;
    Marks marks;          /* of the output as written */
    const char *exported; /* by which to see if the output is global, or NULL */
    Strings wrapped;      /* the names that the line gives to --wrap */
    VEC(StubLibrary) libraries;
} StubOrder;

typedef VEC(Strings) Compilers;

typedef struct {
    const char *directory; /* NULL until it has been made */
    Strings objects;
} Stubs;

/*
 * Builds them in a directory beside `output`, with the first of the compilers that can; the usual
 * names of C compilers are tried after them. Call stubs_remove whether or not this succeeds.
 */
bool stubs_build(Arena *arena, Stubs *stubs, const StubOrder *order, Compilers compilers,
                 const char *output, Error *error);

void stubs_remove(Arena *arena, const Stubs *stubs);

#endif
