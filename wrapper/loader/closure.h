/* Everything that is loaded for one file, in the loader's order. */
#ifndef ASNEEDED_LOADER_CLOSURE_H
#define ASNEEDED_LOADER_CLOSURE_H

#include "loader/search.h"

enum { CLOSURE_LARGEST = 10000 };

typedef struct {
    Search search;
    LoadedList order;    /* of symbol lookup; libraries that were not found hold their places */
    Loaded *subject;     /* the file that was asked about: the first, unless it has a host */
    Loaded *interpreter; /* NULL unless the first file names one */
    Map by_name;
    bool too_large; /* loading stopped at CLOSURE_LARGEST */
} Closure;

/* `binary` must be dynamic. It need not be what is at `path` now. */
Closure *closure_load(Arena *arena, Loader *loader, const char *path, const Binary *binary);

/* Adds a plugin, as dlopen from the first file would, and makes it the subject. */
void closure_add_plugin(Arena *arena, Closure *closure, const char *path, const Binary *binary);

/* For each position, who leads to it on a shortest way from the subject; NULL if nobody does. */
Loaded **closure_reached_from(Arena *arena, const Closure *closure);

/* The names from the subject, by its path, to `library`. */
Strings closure_chain(Arena *arena, const Closure *closure, Loaded *const *reached_from,
                      const Loaded *library);

/* Why a closure cannot be trusted, or NULL. */
const char *closure_problem(Arena *arena, const Closure *closure);

#endif
