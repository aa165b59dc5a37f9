/* Wheels, packages and tar files, as the trees that they would install. */
#ifndef ASNEEDED_CHECK_ARCHIVES_H
#define ASNEEDED_CHECK_ARCHIVES_H

#include "loader/store.h"
#include "os/magic.h"
#include "rules/rules.h"

typedef struct {
    const char *path; /* as it was named */
    const char *dir;  /* where its members lie */
    PackageKind kind;
    Layers layers;  /* where they would be installed */
    RuleList rules; /* what its name promises */
} Unpacked;

typedef struct {
    const char *conda_prefix; /* or NULL */
    VEC(Unpacked) all;
    Strings errors; /* one for each archive that is not in `all` */
    Strings remarks;
} Archives;

/* If there is any archive, it calls scratch_enter. */
Archives archives_unpack(Store *store, Strings paths, const char *conda_prefix);

/* Its own, and below them those of the packages that would be installed along with it. */
Layers archives_layers(const Archives *archives, const Unpacked *archive, const Store *store);

/* The text with ARCHIVE/MEMBER for each unpacked file that it names. `text` may be NULL. */
const char *archives_name_members(Arena *arena, const Archives *archives, const char *text);

#endif
