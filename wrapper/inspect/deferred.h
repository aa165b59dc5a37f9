/* The libraries that the files of a process say, in their dlopen notes, that they may load later.
 */
#ifndef ASNEEDED_INSPECT_DEFERRED_H
#define ASNEEDED_INSPECT_DEFERRED_H

#include "elf/dlopen_note.h"
#include "loader/closure.h"
#include "packages/owners.h"

typedef struct {
    const Loaded *user;
    DlopenEntry entry;
    const char *name; /* the first of the entry's names that is found, or else its first */
    Found found;
    const char *package; /* or NULL */
} Deferred;

typedef VEC(Deferred) DeferredList;

/* Adds a warning for each file with a damaged note. */
DeferredList deferred_list(Arena *arena, const Closure *closure, Owners *owners, Strings *warnings);

/* One JSON object. `user` is what to call the file that has the note. */
void write_deferred_json(Buffer *out, const Deferred *deferred, const char *user);

#endif
