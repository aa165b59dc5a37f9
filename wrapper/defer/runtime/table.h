/*
 * What asneeded tells the resolver about one output. It writes this into the assembled stubs, so
 * no name passes through a compiler. Numbers are little-endian. A text is an offset from the start
 * of the table, and 0 means none.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_TABLE_H
#define ASNEEDED_DEFER_RUNTIME_TABLE_H

#include <stdint.h>

typedef struct {
    uint32_t name, version, library; /* texts */
    uint32_t fallback;               /* 1 + an index into the fallbacks, or 0 */
    uint32_t calls_back;             /* the library takes symbols that only the output leads to */
} TableFunction;

typedef struct {
    uint32_t exported;         /* text: a name that the output exports */
    TableFunction functions[]; /* one for each stub; the texts follow */
} Table;

#endif
