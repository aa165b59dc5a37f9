/* All that `check` prints. */
#ifndef ASNEEDED_CHECK_SUMMARY_H
#define ASNEEDED_CHECK_SUMMARY_H

#include "check/audit.h"
#include "output/format.h"

/* They take an Audit. */
extern const Format audit_formats[];

#endif
