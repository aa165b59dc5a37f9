/* Whether an attempt counts, and if not, what to try in its place. */
#ifndef ASNEEDED_WRAP_FALLBACK_H
#define ASNEEDED_WRAP_FALLBACK_H

#include "wrap/attempt.h"

/* NULL if there is nothing more to try. No step is taken twice, so this comes to an end. */
const Plan *fallback_after(const Attempt *attempt);

#endif
