/* A failure as a value. The first message stays, because later ones are usually its echoes. */
#ifndef ASNEEDED_BASE_ERROR_H
#define ASNEEDED_BASE_ERROR_H

#include "base/text.h"

typedef struct {
    Arena *arena;
    const char *message; /* NULL until something fails */
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Sets the error and is false, for `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

#endif
