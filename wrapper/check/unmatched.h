/* The fault "unmatched": rules that had no file to apply to. */
#ifndef ASNEEDED_CHECK_UNMATCHED_H
#define ASNEEDED_CHECK_UNMATCHED_H

#include "judge/finding.h"
#include "rules/rules.h"

/* `where` names what was checked, for the findings' `file`. */
void unmatched_everything(Arena *arena, Rules *rules, const char *where, bool for_other_machine,
                          Findings *findings);

/* `matched` has an element for each section. */
void unmatched_sections(Arena *arena, Rules *rules, const bool *matched, const char *where,
                        Findings *findings);

#endif
