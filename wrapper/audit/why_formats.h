/* All that `why` prints. */
#ifndef ASNEEDED_AUDIT_WHY_FORMATS_H
#define ASNEEDED_AUDIT_WHY_FORMATS_H

#include "report/format.h"

/* They take a Why. */
extern const Format why_formats[];

#endif
