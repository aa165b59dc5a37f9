/* How a file comes to load a library, and what is taken from it. */
#ifndef ASNEEDED_AUDIT_WHY_H
#define ASNEEDED_AUDIT_WHY_H

#include "loader/closure.h"
#include "report/format.h"

typedef struct {
    const char *file;
    const char *wanted;     /* the library as the user named it */
    const Closure *closure; /* with symbols; may be NULL if there are no `libraries` */
    LoadedList libraries;   /* those that go by that name */
} Why;

/* They take a Why. */
extern const Format why_formats[];

#endif
