/* All that `why` prints. */
#ifndef ASNEEDED_INSPECT_WHY_FORMATS_H
#define ASNEEDED_INSPECT_WHY_FORMATS_H

#include "output/format.h"

/* They take a Why. */
extern const Format why_formats[];

#endif
