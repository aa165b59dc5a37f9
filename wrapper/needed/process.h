/* A process as it loads before any edit: its dependency graph, and which objects can call which. */
#ifndef ASNEEDED_NEEDED_PROCESS_H
#define ASNEEDED_NEEDED_PROCESS_H

#include "loader/closure.h"
#include "needed/traits.h"
#include "rules/rules.h"

/* Past this many, Process.open_names is incomplete. */
enum { MOST_OPEN_NAMES = 300 };

/* A set of a process's objects, which is emptied in constant time. */
typedef struct {
    unsigned *rounds, round;
} Visited;

/* An object that another object imports from, and one of the imported symbols. */
typedef struct {
    const Loaded *provider;
    const char *symbol;
    bool from_host; /* the subject stands in for the program that will load it */
} Callee;

typedef VEC(Callee) Callees;

typedef struct {
    Binding binding;
    bool known;
    bool sole; /* no other object has a definition for it */
} CachedBinding;

typedef struct {
    Arena *arena;
    const Closure *closure;
    LoadedList roots;      /* the first file, and any other object that no DT_NEEDED entry loads */
    LoadedList runtimes;   /* libc, libstdc++ and the other language runtimes */
    Callees **calls;       /* for each position, once it is known */
    uint8_t **trees;       /* likewise: a bit for each position that it depends on */
    CachedBinding **bound; /* likewise, for each of its references */
    NameFilter defined;    /* likewise: all that any object defines */
    Visited walked, called;
    Hashes open_names; /* of the references behind `calls` that no library defines */
} Process;

Process *process_of(Arena *arena, const Closure *closure);

bool process_has_other_definition(const Process *process, const Loaded *provider,
                                  const Symbol *name);

/* How the reference with this index among those of `user` binds. The result is cached. */
CachedBinding process_binding(const Process *process, const Loaded *user, size_t reference);

/* The object's name in messages. */
const char *loaded_name(const Loaded *loaded);

/* The names that rules know an entry by. At a link, libpng16.so.16 is also -lpng. */
Strings entry_names(Arena *arena, const Closure *closure, const RuleSet *set, const char *needed);

/* Adds the object, and returns whether it was new. */
bool visited_add(Visited *visited, const Loaded *loaded);

/* The libraries and their dependencies, breadth first, without passing through any of `avoided`. */
LoadedList process_tree(Arena *arena, Process *process, LoadedList libraries, LoadedList avoided);

/* Whether `user` depends on `library`, directly or indirectly. */
bool process_leads_to(Process *process, const Loaded *user, const Loaded *library);

/* Each user of a template or an inline function has a copy, and all bind to the first of them. */
bool symbol_is_inline_copy(const Symbol *symbol);

/* malloc and stdout count as the runtime's, even if an allocator or the program interposes them. */
bool process_is_runtime_symbol(const Process *process, const Symbol *reference);

/*
 * Copies of an inline function or a template count as one definition, except for operator new. So
 * do the functions that glibc defines twice, such as frexpl in libc and in libm.
 */
bool process_is_same_definition(Binding a, Binding b);

/* Whether they are copies of a variable that are shared only because of the lookup order. */
bool process_is_one_by_lookup(Binding a, Binding b, bool musl);

/* What dlsym finds: with RTLD_NEXT from `after`, or with RTLD_DEFAULT if that is NULL. */
Binding process_look_up(const Process *process, const Loaded *after, const Symbol *name);

/* The strings of `user` that may be names which something defines. See traits_uses_string. */
Suffixes process_names_held(Arena *arena, Process *process, const Loaded *user);

/* Whether it can pass a call on with dlsym(RTLD_NEXT, ...), as a sanitizer or a tracer does. */
bool process_can_forward(const Loaded *loaded);

/* Whether the call is of a function, and has bound to such an object. */
bool process_can_pass_on(Binding call);

/*
 * The objects that calls from `start` can reach, except for the language runtimes. Calls are
 * followed onwards only from the objects whose positions are set in `through`, or from all if that
 * is NULL, and never from the subject.
 */
Callees process_reach(Arena *arena, Process *process, const Loaded *start, const bool *through);

#endif
