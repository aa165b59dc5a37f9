/* How a file comes to load a library, and what is taken from it. */
#ifndef ASNEEDED_REPORT_WHY_H
#define ASNEEDED_REPORT_WHY_H

#include "loader/closure.h"

typedef struct {
    const char *file;
    const char *wanted;     /* the library as the user named it */
    const Closure *closure; /* with symbols; may be NULL if there are no `libraries` */
    LoadedList libraries;   /* those that go by that name */
} Why;

void write_why(Buffer *out, const Why *why);
void write_why_json(Buffer *out, const Why *why);

#endif
