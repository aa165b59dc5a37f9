/* What a file loads, why, and at what cost: the commands tree, why and cost. */
#ifndef ASNEEDED_INSPECT_LOADS_H
#define ASNEEDED_INSPECT_LOADS_H

#include "base/text.h"
#include "elf/binary.h"
#include "loader/closure.h"
#include "needed/verdict.h"
#include "output/output.h"
#include "packages/owners.h"
#include "rules/rules.h"

/*
 * deferred.c: The libraries that the files of a process say, in their dlopen notes, that they may
 * load later.
 */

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

/*
 * entries.c: Asks the engine about a file that is any member of a process, as `cost` and `why` do.
 */

RuleSet entries_rules(Arena *arena, Rules *rules, const Loaded *file);

/*
 * An entry is dropped when its own file is linked or trimmed, so it must be unused both in that
 * file's process and in this one.
 */
Verdicts entries_decide(Arena *arena, Rules *rules, const Closure *closure, const Loaded *file);

/* tree.c: What files would load. */

typedef struct {
    const char *file;
    const Closure *closure; /* in its host, if it has one; NULL for a file that loads nothing */
    const Closure *alone;   /* without any host */
    Loaded **parents;       /* for each position, the file that it is shown under; or NULL */
    const char **packages;  /* for each position, the one that owns that library, or NULL */
    DeferredList deferred;
} Tree;

typedef struct {
    VEC(Tree) all; /* without the files that cannot be described at all */
    Strings warnings, errors;
    Strings renames; /* for rename_paths */
} Trees;

/* An operand may be an archive, or ARCHIVE/MEMBER. The result lies in the arena of the loader's
 * store. */
Trees trees_describe(Loader *loader, Rules *rules, Strings operands);

/* What to call a member of the tree's closure. */
const char *tree_name(const Tree *tree, const Loaded *loaded);

/* The path of the program or library that loads the file as a plugin, or NULL. */
const char *tree_host(const Tree *tree);

/* Whether it is the file or one of its libraries, and not only the host's. */
bool tree_shows(const Tree *tree, const Loaded *loaded);

/* What `tree` can print. Each format takes Trees. */
extern const Format tree_formats[];

/* why.c: How a file comes to load a library, and what is taken from it. */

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

/* cost.c: What each NEEDED entry of a process brings into it, and what could take it out. */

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
    bool freed_together; /* all of them can be dropped or deferred, and the library is then not
                            loaded at start-up */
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
