/* What a stub leads to where its library is absent. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_FALLBACKS_H
#define ASNEEDED_DEFER_FALLBACKS_H

#include "defer/spec.h"
#include "defer/builder.h"

typedef struct {
    const char *source;   /* C that defines asneeded_fallbacks, and has no name of the user's */
    Indexes of_import;    /* an index into that for each import; 0 where it has no fall-back */
    Strings objects;      /* the stand-ins, whose definitions are hidden and have new names */
    const Rule *bad_rule; /* after a failure: the one whose stand-in does not compile, or NULL */
} Fallbacks;

/* Also sets `has_fallback` in each import. */
bool fallbacks_build(StubBuilder *builder, StubSpec *spec, Fallbacks *fallbacks, Error *error);

#endif
