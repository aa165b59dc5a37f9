/* Whether the output that was linked with stubs is otherwise the output as written. */
#ifndef ASNEEDED_DEFER_STUBBED_H
#define ASNEEDED_DEFER_STUBBED_H

#include "defer/stubs.h"
#include "needed/verdict.h"

/*
 * What is to go from `stubbed`: what `verdicts` marks in the first output, and whatever else the
 * second link has brought in that the stubs do not use. Marked entries that it no longer has come
 * last.
 */
Verdicts stubbed_verdicts(Arena *arena, Verdicts verdicts, const Closure *stubbed);

/* NULL, or a clause that says how `stubbed` differs. */
const char *stubbed_difference(Arena *arena, const Closure *written, Verdicts verdicts,
                               const StubSpec *spec, const Closure *stubbed);

#endif
