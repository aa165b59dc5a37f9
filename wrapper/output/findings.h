/* Findings as text and as JSON. */
#ifndef ASNEEDED_OUTPUT_FINDINGS_H
#define ASNEEDED_OUTPUT_FINDINGS_H

#include "judge/judge.h"
#include "needed/verdict.h"

/* The findings that have one cause, in however many files. */
typedef struct {
    const Finding *first;
    Strings other_files;
} FindingGroup;

typedef VEC(FindingGroup *) FindingGroups;

FindingGroups findings_group(Arena *arena, Findings findings);

/* The sentence that says what is wrong. */
const char *finding_message(Arena *arena, const Finding *finding);

/* That sentence with the fault and the rule, then the details, and last the advice. Not escaped. */
Strings finding_lines(Arena *arena, const FindingGroup *group);

/* One entry for each group. */
void write_findings(Buffer *out, Findings findings);

/* The member "findings" of a JSON object. */
void write_findings_json(Buffer *out, Findings findings);

/* ci_formats.c: a whole SARIF 2.1.0 log. `errors` are about files that could not be judged. */
void write_findings_sarif(Buffer *out, Findings findings, Strings errors);

/* ci_formats.c: a workflow command of GitHub Actions for each group and each error. */
void write_findings_github(Buffer *out, Findings findings, Strings errors);

/* The members of an object that say why an entry goes or stays. */
void write_reason_json(Buffer *out, const Verdict *verdict);

#endif
