/* All that `diff` prints. */
#ifndef ASNEEDED_INSPECT_DIFF_FORMATS_H
#define ASNEEDED_INSPECT_DIFF_FORMATS_H

#include "output/format.h"

/* They take a Diff. */
extern const Format diff_formats[];

#endif
