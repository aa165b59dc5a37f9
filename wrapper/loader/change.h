/* Whether a process is the same after some libraries have left its file's NEEDED list. */
#ifndef ASNEEDED_LOADER_CHANGE_H
#define ASNEEDED_LOADER_CHANGE_H

#include "loader/binding.h"

typedef enum {
    CHANGE_NONE,
    CHANGE_BINDING, /* `user` took `symbol` from `library`, and no longer does */
    CHANGE_PLACE,   /* `library` would not be found in the same place */
    CHANGE_ARRIVAL, /* a library that was not loaded would be; `symbol` is its name */
    CHANGE_UNKNOWN, /* `library` cannot be read, so nothing can be shown */
} ChangeKind;

/* `library` and `user` belong to the earlier closure. Either may be NULL. */
typedef struct {
    ChangeKind kind;
    const Loaded *library, *user;
    const char *symbol;
} Change;

/* The first difference that the running program could see. */
Change change_between(const Closure *before, const Closure *after);

/* Why a library has to stay, as a clause. */
const char *change_describe(Arena *arena, Change change);

#endif
