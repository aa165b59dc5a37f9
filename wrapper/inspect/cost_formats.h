/* All that `cost` prints. */
#ifndef ASNEEDED_INSPECT_COST_FORMATS_H
#define ASNEEDED_INSPECT_COST_FORMATS_H

#include "output/format.h"

/* They take a Cost. */
extern const Format cost_formats[];

#endif
