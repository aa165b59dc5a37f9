/*
 * The object files that stand in for deferred libraries in a link.
 *
 * They are made from the files in runtime/, which are built into asneeded as text and compiled for
 * the output's machine. The compiler is told only numbers. The functions' names, the resolver's
 * table and the dlopen note are written into the object afterwards.
 */
#ifndef ASNEEDED_DEFER_STUBS_H
#define ASNEEDED_DEFER_STUBS_H

#include "defer/spec.h"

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

#endif
