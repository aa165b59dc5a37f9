/* The tables of options. For options.c and its tests only. */
#ifndef ASNEEDED_CMDLINE_ROWS_H
#define ASNEEDED_CMDLINE_ROWS_H

#include "base/memory.h"
#include "cmdline/options.h"

enum {
    FLAG = 1 << 0,
    SEPARATE = 1 << 1, /* -o FILE */
    JOINED = 1 << 2,   /* -oFILE */
    EQUALS = 1 << 3,   /* --output=FILE */
    OPTIONAL = 1 << 4, /* the next word is its value if that is no option and names no file */
};

typedef struct {
    char name[40]; /* not a pointer, which the loader would have to relocate for every call */
    unsigned forms;
    Role role;
} Row;

/* Sorted by strcmp, so that a name comes before the names that it begins. */
typedef struct {
    const Row *at;
    size_t len;
} Rows;

/* Those of DIALECT_GCC are common to all compilers. */
Rows driver_rows(Dialect dialect);

Rows linker_rows(void);

#endif
