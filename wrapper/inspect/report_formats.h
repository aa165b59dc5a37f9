/* All that `report` prints. */
#ifndef ASNEEDED_INSPECT_REPORT_FORMATS_H
#define ASNEEDED_INSPECT_REPORT_FORMATS_H

#include "output/format.h"

/* They take a Report. Long JSON goes to standard output as it is made, but for its end. */
extern const Format report_formats[];

#endif
