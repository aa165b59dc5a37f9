/*
 * A program may replace a function of a library's library, as LAPACK's users do xerbla_. GNU ld
 * exports the program's own because it reads the NEEDED entries of what is on the line. It does not
 * know of a deferred one, so it is told the names. The other linkers never looked that far.
 */
#ifndef ASNEEDED_WRAP_DEFER_EXPORTS_H
#define ASNEEDED_WRAP_DEFER_EXPORTS_H

#include "wrap/attempt.h"

/* The attempt that exports those names, which is `written` if there are none. */
const Attempt *defer_exports_restore(Supervisor *supervisor, const Attempt *written);

#endif
