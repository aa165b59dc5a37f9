/* Whether a process is the same after some libraries have left its file's NEEDED list. */
#ifndef ASNEEDED_NEEDED_CHANGE_H
#define ASNEEDED_NEEDED_CHANGE_H

#include "loader/binding.h"

/* Zeroed if there is none. */
typedef struct {
    const char *code;      /* the kind of change, as the log names it */
    const char *reason;    /* why a library has to stay, as a clause */
    const Loaded *library; /* in the earlier closure: the one that is missed, or NULL */
} Change;

/* What the user has vouched for. Each is NULL, or has an element for each earlier position. */
typedef struct {
    const bool *inert;    /* if it cannot be read, it uses nothing of the others */
    const bool *unwanted; /* neither its constructors nor an import in discarded code hold it */
} Assurances;

/*
 * Copies of an inline function or a template are one definition, though operator new is a choice.
 * So are glibc's own twins, such as frexpl in libc and in libm.
 */
bool change_are_twins(Binding a, Binding b);

/* Whether it can pass a call on with dlsym(RTLD_NEXT, ...), as a sanitizer or a tracer does. */
bool change_can_forward(const Loaded *loaded);

/* Where such a call goes. */
Binding change_next_definition(const Closure *closure, const Loaded *after, const Symbol *name);

/* Whether the call is of a function, and has bound to such an object. */
bool change_can_pass_on(Binding call);

/* Where a call that has bound to `call` can be passed on to. Zeroed if it ends there. */
Binding change_onward(const Closure *closure, Binding call);

/* The first difference that the running program could see. Both closures have symbols. */
Change change_between(Arena *arena, const Closure *before, const Closure *after,
                      Assurances assurances);

#endif
