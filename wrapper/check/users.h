/* Which of the checked files load a library, directly or not. It outlasts any one loader. */
#ifndef ASNEEDED_CHECK_USERS_H
#define ASNEEDED_CHECK_USERS_H

#include "loader/closure.h"

/* Ready once `arena` is set. */
typedef struct {
    Arena *arena;
    VEC(struct Spelling *) spellings;
    Map by_spelling, by_real_path;
} Users;

/*
 * `file`, which must last, is the closure's subject. A library from the system's directories is
 * noted only if symbols are read.
 */
void users_note(Users *users, const char *file, const Closure *closure);

/* For use once all have been noted. */
Strings users_of(Users *users, Store *store, const char *library);

#endif
