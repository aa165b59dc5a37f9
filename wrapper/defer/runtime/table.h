/*
 * What asneeded tells the resolver about one output. It writes this into the assembled stubs, so
 * no name passes through a compiler. Numbers are little-endian. A text is an offset from the start
 * of the table, and 0 means none. A list is a run of texts that ends with an empty one.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_TABLE_H
#define ASNEEDED_DEFER_RUNTIME_TABLE_H

#include <stdint.h>

enum {
    IMPORT_VARIABLE = 1 << 0,
    IMPORT_WEAK = 1 << 1,
    IMPORT_RELOCATED = 1 << 2,  /* the output's relocations against it are applied again */
    IMPORT_IN_PROGRAM = 1 << 3, /* the program exports a copy of it, or a canonical PLT entry */
};

/* Each import has the stub and the slot of its index. */
typedef struct {
    uint32_t name, version; /* texts */
    uint32_t label;         /* text: its name in the output's .dynsym */
    uint32_t library;       /* an index */
    uint32_t fallback;      /* an index into asneeded_fallbacks, whose first element is NULL */
    uint32_t zeros;         /* for a variable: an offset into asneeded_memory */
    uint32_t flags;
} TableImport;

/* These stubs follow those of the imports, and stand for the output's own dlsym and dlvsym. */
enum { STUB_DLSYM, STUB_DLVSYM, LOOKUP_STUBS };

typedef struct {
    uint32_t name, condition; /* texts; the second is what follows "if" */
    uint32_t versions;        /* list: those that the output takes from it */
    uint32_t first, count;    /* its imports */
    uint32_t flags;           /* those of all its imports */
    uint32_t at_start;
    uint32_t in_turn;      /* the library that is loaded in the turn with this index */
    uint32_t makes_global; /* it takes symbols that it can see only if the output is global */
} TableLibrary;

/* asneeded_memory starts with one for each library. */
typedef struct {
    uint64_t load_result;
    uint32_t bound, relocated;
} LibraryState;

/* A TableImport for each import follows, then the indexes of the relocated ones, then the texts. */
typedef struct {
    uint32_t exported; /* text: a name that the output exports */
    uint32_t needed;   /* list: its DT_NEEDED entries as they were */
    uint32_t library_count, import_count;
    uint32_t relocated_count; /* their indexes are sorted by label */
    TableLibrary libraries[]; /* in the order of DT_NEEDED */
} Table;

#endif
