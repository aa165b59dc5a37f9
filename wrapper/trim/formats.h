/* All that `trim` prints. */
#ifndef ASNEEDED_TRIM_FORMATS_H
#define ASNEEDED_TRIM_FORMATS_H

#include "output/format.h"

/* They take a Trim. */
extern const Format trim_formats[];

#endif
