/* How a file comes to load a library, and what is taken from it. */
#ifndef ASNEEDED_INSPECT_WHY_H
#define ASNEEDED_INSPECT_WHY_H

#include "base/error.h"
#include "inspect/tree.h"
#include "needed/verdict.h"
#include "output/format.h"

typedef struct {
    const char *user;
    Strings symbols;
    const char *provider; /* only where that is not the library that was asked about */
} Use;

typedef VEC(Use) Uses;

typedef struct {
    const Loaded *loaded;
    const char *package; /* or NULL */
    Strings chain;
    Uses uses;        /* of a library that is not found, those that their versions show */
    Verdicts entries; /* those for it, of files that take no symbol from it */
    Uses diverted;    /* its own users' references to its symbols that another library gets */
} WhyLibrary;

typedef struct {
    Deferred library;
    const char *user;
} WhyDeferred;

/* A library that is loaded only because a deferred library needs it. */
typedef struct {
    const Loaded *loaded;
    const char *deferred; /* the first deferred library in the chain */
    Strings chain;
    bool at_start;
} BehindDeferred;

typedef struct {
    const char *file;
    const char *wanted;         /* the library as the user named it */
    VEC(WhyLibrary) libraries;  /* those that go by that name */
    VEC(WhyDeferred) deferred;  /* likewise */
    VEC(BehindDeferred) behind; /* likewise */
    const char *host;           /* if the file is a plugin and its host is known; else NULL */
    Strings from_host;          /* what it lacks without one, if the host has all of that */
} Why;

/* Answers for all of the trees, whose closures must have symbols. The caller sets `file`. */
bool why_ask(Arena *arena, Rules *rules, const Trees *trees, const char *wanted, Why *why,
             Error *error);

/* What `why` can print. Each format takes a Why. */
extern const Format why_formats[];

#endif
