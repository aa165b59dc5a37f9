/*
 * What asneeded tells the resolver about one output. It writes this into the assembled stubs, so
 * no name passes through a compiler. Numbers are little-endian. A text is an offset from the start
 * of the table, and 0 means none. A list is a run of texts that ends with an empty one.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_TABLE_H
#define ASNEEDED_DEFER_RUNTIME_TABLE_H

#include <stdint.h>

typedef struct {
    uint32_t name, version; /* texts */
    uint32_t library;       /* an index */
    uint32_t fallback;      /* an index into asneeded_fallbacks, whose first element is NULL */
} TableFunction;

typedef struct {
    uint32_t name, condition; /* texts; the second is what follows "if" */
    uint32_t versions;        /* list: those that the output takes from it */
    uint32_t first, count;    /* its functions */
    uint32_t at_start;
    uint32_t makes_global; /* it takes symbols that it can see only if the output is global */
} TableLibrary;

typedef struct {
    uint32_t exported;        /* text: a name that the output exports */
    TableLibrary libraries[]; /* as in NEEDED; a TableFunction for each stub and the texts follow */
} Table;

#endif
