/* Edits a linked file in place, so that it needs fewer libraries. Nothing in the file moves. */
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
     * Imports that are to come from `stubs file`, weakly and under new names. For room, the file
     * must have got a NEEDED entry with the text of prune_placeholder, which then becomes that
     * library's, in the place of `first_deferred`.
     */
    const char *stubs_file, *first_deferred;
    const char *run_path; /* the one that the file gets in order to find the stubs file, or NULL */
    VEC(Renaming) renamings;
} Pruning;

const char *prune_placeholder(Arena *arena, Pruning pruning);

typedef enum {
    PRUNE_DONE,
    PRUNE_REFUSED, /* the file is as it was */
    PRUNE_CORRUPTED,  /* a write failed, and the caller must delete the file */
} PruneResult;

PruneResult prune_file(Arena *arena, const char *path, Pruning pruning, Error *error);

/* Whether anything but zeros follows the file's last segment, section and header. */
bool prune_finds_appended_data(const char *path);

/* An import that the run time of `defer` binds by applying its relocations again. */
typedef struct {
    size_t symbol;
    size_t stub;  /* whose address a function has until then; SIZE_MAX for null */
    bool private; /* the program's copy of this variable is no longer exported */
} DetachedImport;

typedef struct {
    size_t symbol_count;
    VEC(DetachedImport) imports;
} Detaching;

/* Makes the loader accept the file without a definition for these imports. */
PruneResult prune_detach(Arena *arena, const char *path, Detaching detaching, Error *error);

#endif
