/* Whether a needed library could be loaded at the first call into it, and not at start-up. */
#ifndef ASNEEDED_NEEDED_DEFERRAL_H
#define ASNEEDED_NEEDED_DEFERRAL_H

#include "loader/binding.h"

/* The fields from `functions` on are filled in whether or not there is an obstacle. */
typedef struct {
    const char *obstacle;    /* NULL, or a clause such as "lstopo takes the variable xmlFree ..." */
    const Loaded *user;      /* who stands in the way, or NULL */
    const char *symbol;      /* likewise */
    Symbols functions;       /* what the file imports from the library, in its own table's order */
    LoadedList leaving;      /* what would no longer be loaded at start-up */
    const Loaded *loaded_by; /* who loads the library at start-up all the same, or NULL */
    const char *registrar;   /* one of the functions that only constructors call, or NULL */
} Deferral;

/*
 * Judges dependency number `entry` of `file`, which may be any member of a closure with symbols.
 * `others` is NULL, or has one element for each dependency of `file`: whether that entry is dropped
 * or deferred too. An entry with no obstacle and no functions is simply unused.
 */
Deferral deferral_assess(Arena *arena, const Closure *closure, const Loaded *file, size_t entry,
                         const bool *others);

/* Only `leaving` of the above, which takes no look at any symbol. */
LoadedList deferral_leaving(Arena *arena, const Closure *closure, const Loaded *file, size_t entry);

/* The library and all that it needs, in the order in which a dlopen handle is searched. */
LoadedList deferral_tree(Arena *arena, const Closure *closure, Loaded *library);

#endif
