/* The second link of `defer`. For use by defer.c only. */
#ifndef ASNEEDED_WRAP_DEFER_LINK_H
#define ASNEEDED_WRAP_DEFER_LINK_H

#include "defer/stubs.h"
#include "wrap/attempt.h"

/*
 * Replaces the output by one that has the stubs and can do without what `verdicts` marks, and
 * returns the attempt that describes it. On failure the output is still that of `written`, and
 * `error` has a clause that says why; or the attempt has a refusal, for a bad stand-in.
 */
Attempt defer_link(Supervisor *supervisor, const Attempt *written, StubSpec *spec,
                   Verdicts verdicts, Error *error);

#endif
