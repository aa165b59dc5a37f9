/* One way to print a command's result. A command's table ends with a row that has no name. */
#ifndef ASNEEDED_OUTPUT_FORMAT_H
#define ASNEEDED_OUTPUT_FORMAT_H

#include "base/text.h"

typedef struct {
    const char *name; /* for --format; "text" is the default */
    void (*write)(Buffer *out, const void *result);
} Format;

#endif
