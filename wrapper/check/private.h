/*
 * An ordinary library is there for anyone to link, so it has to stand alone. A private one, such as
 * /usr/lib/systemd/libsystemd-core.so, may lean on the files that load it.
 */
#ifndef ASNEEDED_CHECK_PRIVATE_H
#define ASNEEDED_CHECK_PRIVATE_H

#include "loader/closure.h"

/* Whether it has a SONAME, and a name that -l could find. */
bool private_is_named_for_linking(const Found *file);

/* Whether the first file of the closure is a private library or a plugin. */
bool private_is_library(Arena *arena, const Closure *closure);

#endif
