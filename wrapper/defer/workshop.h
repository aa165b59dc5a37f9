/* The directory and the compiler with which stubs are made. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_WORKSHOP_H
#define ASNEEDED_DEFER_WORKSHOP_H

#include "base/error.h"

typedef struct {
    Arena *arena;
    const char *directory;
    Strings compiler;
    Strings flags; /* for all that goes into the output */
    Strings said;  /* the lines that the last compile has printed */
} Workshop;

const char *workshop_path(const Workshop *shop, const char *name);

bool workshop_write(const Workshop *shop, const char *name, const char *text, Error *error);

/* Writes all the files of runtime/. */
bool workshop_write_runtime(const Workshop *shop, Error *error);

/* `object` is a name in the directory. The error is the line of the compiler's that says most. */
bool workshop_compile(Workshop *shop, Strings flags, const char *source, const char *object,
                      Error *error);

#endif
