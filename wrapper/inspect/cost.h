/* What each NEEDED entry of a process brings into it, and what could take it out. */
#ifndef ASNEEDED_INSPECT_COST_H
#define ASNEEDED_INSPECT_COST_H

#include "loader/closure.h"
#include "rules/rules.h"

typedef enum { REMEDY_NONE, REMEDY_DROP, REMEDY_DEFER } Remedy;

typedef struct {
    const Loaded *user, *library;
    const char *name; /* as the entry spells it */
    size_t symbols;
    bool only_functions;
    LoadedList leaving; /* what is loaded at start-up through this entry alone */
    uint64_t bytes;     /* the size of those files */
    Remedy remedy;
    const char *reason; /* a clause on why there is no remedy, or NULL */
} Edge;

typedef struct {
    const char *file;
    const Closure *closure; /* NULL for a file that loads nothing */
    VEC(Edge) edges;        /* the heaviest first */
    uint64_t *sizes;        /* for each position in the closure; 0 for a missing library */
    const char **packages;  /* likewise; NULL where there is none */
    Strings errors;
} Cost;

/* The result lies in the arena of the loader's store. */
Cost cost_of(Loader *loader, Rules *rules, const char *file);

#endif
