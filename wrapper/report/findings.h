/* Findings as text and as JSON. */
#ifndef ASNEEDED_REPORT_FINDINGS_H
#define ASNEEDED_REPORT_FINDINGS_H

#include "rules/audit.h"

/* One entry for each cause, however many files it affects. */
void write_findings(Buffer *out, Findings findings, bool colour);

/* A JSON array. */
void write_findings_json(Buffer *out, Findings findings);

/* All that `check` prints. */
void write_audit(Buffer *out, const Audit *audit, bool colour);
void write_audit_json(Buffer *out, const Audit *audit);

#endif
