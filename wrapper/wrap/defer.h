/*
 * `defer`, once the line has been linked as written. That output shows which functions come from
 * each library. The line is linked once more, with stubs for them in front. The libraries stay on
 * it, so that the program exports what they call back, and their entries are pruned afterwards.
 */
#ifndef ASNEEDED_WRAP_DEFER_H
#define ASNEEDED_WRAP_DEFER_H

#include "wrap/attempt.h"

/*
 * The attempt that counts in place of `written`, which may be that one. It is not a fallback,
 * because the first output is kept until the second has proved good: `warn defer` may need it.
 */
const Attempt *defer_after(Supervisor *supervisor, const Attempt *written);

#endif
