/* The strings in a linked file that could be the name of a symbol or of a library. */
#ifndef ASNEEDED_ELF_CONSTANTS_H
#define ASNEEDED_ELF_CONSTANTS_H

#include "base/text.h"

#include <stdint.h>

/* The end of a string, as far back as it has only the characters of such names. */
typedef struct {
    const char *text;
    uint64_t address;
    bool whole;    /* no other text comes before it */
    bool frequent; /* it is short, and stands for more of its like than are worth listing */
} Constant;

typedef struct {
    VEC(Constant) all;
    uint64_t low, high; /* the addresses that they lie between */
} Constants;

/* Empty for a file that cannot be read. */
Constants constants_read(Arena *arena, const char *path);

/*
 * A linker stores "open" inside "cannot open", so the end of a string may be a string too. This has
 * a bit for each address from `low` on, which is set if the file may refer to it. It is NULL where
 * that cannot be told, as on any machine but x86-64.
 */
const uint8_t *constants_referred_to(Arena *arena, const char *path, const Constants *constants);

/* The libraries that whole strings name, without their directories. */
Strings constants_libraries(Arena *arena, const Constants *constants);

#endif
