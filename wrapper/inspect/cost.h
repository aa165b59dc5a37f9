/* What each NEEDED entry of a process brings into it, and what could take it out. */
#ifndef ASNEEDED_INSPECT_COST_H
#define ASNEEDED_INSPECT_COST_H

#include "needed/verdict.h"
#include "output/format.h"

typedef struct {
    const Loaded *user, *library;
    size_t entry;
    size_t symbols;
    LoadedList leaving;   /* what is loaded at start-up through this entry alone */
    uint64_t bytes;       /* the size of those files */
    Verdict verdict;      /* the best that could become of it */
    const char *not_lazy; /* why it can be deferred only at start, or NULL */
} Edge;

typedef VEC(const Edge *) Edges;

/* A library that several entries lead to. */
typedef struct {
    const Loaded *library;
    uint64_t bytes;
    Edges edges;
    bool freed_together; /* all of them can go or load later, and it is then not loaded at start-up
                          */
} SharedLibrary;

typedef struct {
    const char *file;
    const Closure *closure;    /* NULL for a file that loads nothing */
    VEC(Edge) edges;           /* the heaviest first */
    VEC(SharedLibrary) shared; /* likewise */
    uint64_t *sizes;           /* for each position in the closure; 0 for a missing library */
    const char **packages;     /* likewise; NULL where there is none */
    Strings errors;
} Cost;

/* The result lies in the arena of the loader's store. */
Cost cost_of(Loader *loader, Rules *rules, const char *file);

/* They take a Cost. */
extern const Format cost_formats[];

#endif
