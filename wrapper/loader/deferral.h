/* Whether a needed library could be loaded at the first call into it, and not at start-up. */
#ifndef ASNEEDED_LOADER_DEFERRAL_H
#define ASNEEDED_LOADER_DEFERRAL_H

#include "loader/binding.h"

typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_ARCHITECTURE, /* there is no stub for it */
    OBSTACLE_ESSENTIAL,    /* a part of the C library that dlopen runs on, or a filtee */
    OBSTACLE_UNLOADABLE,   /* dlopen refuses `user`, which is the library or one that it brings */
    OBSTACLE_DATA,         /* `user` takes the variable `symbol`, or one of no type */
    OBSTACLE_WEAK,         /* `user` refers to `symbol` weakly */
    OBSTACLE_BINDING,      /* `user` would get `symbol` from another library, or from none */
    OBSTACLE_FORWARDED,    /* `user` may look up the next definition of `symbol` at start-up */
    OBSTACLE_PLACE,        /* `user` would not find one of its libraries in the same place */
    OBSTACLE_UNKNOWN,      /* a library cannot be read, so nothing can be shown */
} Obstacle;

/* The last three fields are filled in whether or not there is an obstacle. */
typedef struct {
    Obstacle obstacle;
    const char *reason; /* a clause, such as "libhwloc.so.15 takes the variable xmlFree from ..." */
    const Loaded *user; /* who stands in the way, or NULL */
    const char *symbol; /* likewise */
    Symbols functions;  /* what the file imports from the library, in its own table's order */
    LoadedList leaving; /* what would no longer be loaded at start-up */
    const Loaded *loaded_by; /* who loads the library at start-up all the same, or NULL */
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

#endif
