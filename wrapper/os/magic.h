/* What a file is, from its first bytes and its name. */
#ifndef ASNEEDED_OS_MAGIC_H
#define ASNEEDED_OS_MAGIC_H

#include "base/text.h"

/* Zeroed where the file is shorter. */
typedef struct {
    char bytes[24];
} Magic;

bool magic_is_elf(const Magic *magic);

/* "a Mach-O file" or "a package archive" for what holds code that cannot be read here; or NULL. */
const char *magic_foreign(const Magic *magic, const char *name);

#endif
