/* Adds names and bytes to a 64-bit object file that has been assembled without them. */
#ifndef ASNEEDED_ELF_EXTEND_H
#define ASNEEDED_ELF_EXTEND_H

#include "base/error.h"
#include "elf/target.h"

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
