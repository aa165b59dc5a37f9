/* Takes entries out of a linked file's NEEDED list, in place. Nothing in the file moves. */
#ifndef ASNEEDED_ELF_PRUNE_H
#define ASNEEDED_ELF_PRUNE_H

#include "base/error.h"

typedef struct {
    size_t symbol; /* by number */
    const char *name;
} Renaming;

typedef struct {
    Strings libraries; /* their version needs go with them */
    Indexes imports;   /* dynamic symbols, by number, that no relocation uses and that go too */

    /*
     * Imports that are to come from `forwarder`, weakly and under new names. For room, the file
     * must have got a NEEDED entry with the text of prune_placeholder, which then becomes that
     * library's.
     */
    const char *forwarder;
    VEC(Renaming) renamings;
} Pruning;

const char *prune_placeholder(Arena *arena, Pruning pruning);

typedef enum {
    PRUNE_DONE,
    PRUNE_REFUSED, /* the file is as it was */
    PRUNE_SPOILT,  /* a write failed, and the caller must delete the file */
} PruneResult;

PruneResult prune_file(Arena *arena, const char *path, Pruning pruning, Error *error);

#endif
