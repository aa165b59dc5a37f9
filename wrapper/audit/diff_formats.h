/* All that `diff` prints. */
#ifndef ASNEEDED_AUDIT_DIFF_FORMATS_H
#define ASNEEDED_AUDIT_DIFF_FORMATS_H

#include "report/format.h"

/* They take a Diff. */
extern const Format diff_formats[];

#endif
