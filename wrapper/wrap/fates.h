/* For each library of a finished link: whether it was dropped or kept, and why. */
#ifndef ASNEEDED_WRAP_FATES_H
#define ASNEEDED_WRAP_FATES_H

#include "wrap/attempts.h"

/* The output must have been read, and be dynamic. */
Fates fates_of(const Attempts *attempts);

#endif
