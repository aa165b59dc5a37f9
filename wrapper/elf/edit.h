/* Edits ELF files in place. */
#ifndef ASNEEDED_ELF_EDIT_H
#define ASNEEDED_ELF_EDIT_H

#include "base/text.h"
#include "elf/target.h"

/*
 * prune.c: Edits a linked file in place, so that it needs fewer libraries. Nothing in the file
 * moves.
 */

typedef struct {
    size_t symbol; /* by number */
    const char *name;
} Renaming;

typedef struct {
    Strings libraries; /* their version needs go with them */
    Indexes
        imports; /* dynamic symbols, by index, that no relocation uses and that are removed too */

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
    PRUNE_REFUSED,   /* the file is as it was */
    PRUNE_CORRUPTED, /* a write failed, and the caller must delete the file */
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

/* extend.c: Adds names and bytes to a 64-bit object file that has been assembled without them. */

/* A symbol like the model, `place` times the model's size after it. */
typedef struct {
    const char *name;
    size_t place;
} NewSymbol;

typedef struct {
    const char *section; /* it is there, and empty */
    Bytes bytes;
} NewContents;

typedef struct {
    Target target;     /* what the file must be for */
    const char *model; /* a global symbol of the file */
    bool exported;     /* the new symbols are, although the model is hidden */
    VEC(NewSymbol) symbols;
    VEC(NewContents) contents;
} Extension;

/* Changes the file in place. After a failure it is of no use. */
bool extend_object(Arena *arena, const char *path, const Extension *extension, Error *error);

/*
 * Hides each global definition, and renames it to the prefix and its index in `names`, which gets
 * what they were called.
 */
bool extend_by_renaming(Arena *arena, const char *path, const char *prefix, Strings *names,
                        Error *error);

#endif
