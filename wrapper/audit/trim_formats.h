/* All that `trim` prints. */
#ifndef ASNEEDED_AUDIT_TRIM_FORMATS_H
#define ASNEEDED_AUDIT_TRIM_FORMATS_H

#include "report/format.h"

/* They take a Trim. */
extern const Format trim_formats[];

#endif
