/* All that `check` prints. */
#ifndef ASNEEDED_AUDIT_SUMMARY_H
#define ASNEEDED_AUDIT_SUMMARY_H

#include "audit/audit.h"
#include "report/format.h"

/* They take an Audit. */
extern const Format audit_formats[];

#endif
