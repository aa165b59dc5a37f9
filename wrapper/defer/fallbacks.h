/* What a stub leads to where its library is absent. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_FALLBACKS_H
#define ASNEEDED_DEFER_FALLBACKS_H

#include "defer/spec.h"
#include "defer/workshop.h"

typedef struct {
    const char *source;   /* C that defines asneeded_fallbacks, and has no name of the user's */
    Indexes of_stub;      /* an index into that for each stub; 0 where a call ends the process */
    Strings objects;      /* the stand-ins, whose definitions are hidden and have new names */
    const Rule *bad_rule; /* after a failure: the one whose stand-in does not compile, or NULL */
} Fallbacks;

bool fallbacks_build(Workshop *shop, const StubSpec *spec, Fallbacks *fallbacks, Error *error);

#endif
