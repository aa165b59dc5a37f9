/* The fault "unmatched": rules that had no file to apply to. */
#ifndef ASNEEDED_CHECK_UNMATCHED_H
#define ASNEEDED_CHECK_UNMATCHED_H

#include "elf/binary.h"
#include "judge/finding.h"
#include "rules/rules.h"

/* `where` names what was checked, for the findings' `file`. */
void unmatched_everything(Arena *arena, Rules *rules, const char *where, bool for_other_machine,
                          Findings *findings);

/* `matched` has an element for each section. */
void unmatched_sections(Arena *arena, Rules *rules, const bool *matched, const char *where,
                        Findings *findings);

/* Adds a version of each family that the file needs, unless the family is well known or listed. */
void unmatched_note_versions(Arena *arena, const Binary *binary, Strings *versions);

/* Warns of each `max-version` limit whose family is neither well known nor among `versions`. */
void unmatched_limits(Arena *arena, Rules *rules, const bool *matched, Strings versions,
                      const char *where, Findings *findings);

#endif
