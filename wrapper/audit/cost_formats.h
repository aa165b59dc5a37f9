/* All that `cost` prints. */
#ifndef ASNEEDED_AUDIT_COST_FORMATS_H
#define ASNEEDED_AUDIT_COST_FORMATS_H

#include "report/format.h"

/* They take a Cost. */
extern const Format cost_formats[];

#endif
