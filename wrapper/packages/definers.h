/* Which library of a prefix defines a symbol. Each is read once, and only as far as there is need.
 */
#ifndef ASNEEDED_PACKAGES_DEFINERS_H
#define ASNEEDED_PACKAGES_DEFINERS_H

#include "loader/store.h"
#include "packages/installed.h"

typedef struct {
    const Package *package;
    const char *file;
    const Binary *binary;
} Definer;

typedef struct {
    Store *store;
    const char *prefix;
    VEC(Definer) libraries; /* the likeliest first */
    size_t read;            /* how many of them have been */
    Map by_symbol;
} Definers;

/* `symbols` are all that will be asked for. The store must read symbols. */
Definers definers_open(Store *store, const Installed *installed, Strings symbols);

/* The first library that `user` could be linked with for this symbol, or NULL. */
const Definer *definers_find(Definers *definers, const Binary *user, const char *symbol);

#endif
