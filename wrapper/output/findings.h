/* Findings as text and as JSON. */
#ifndef ASNEEDED_OUTPUT_FINDINGS_H
#define ASNEEDED_OUTPUT_FINDINGS_H

#include "judge/finding.h"
#include "needed/verdict.h"

/* One entry for each cause, however many files it affects. */
void write_findings(Buffer *out, Findings findings);

/* The member "findings" of a JSON object. */
void write_findings_json(Buffer *out, Findings findings);

/* The members of an object that say why an entry goes or stays. */
void write_reason_json(Buffer *out, const Verdict *verdict);

#endif
