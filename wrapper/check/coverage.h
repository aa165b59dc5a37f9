/* What a check did not cover: rules that had nothing to apply to, and files for another machine. */
#ifndef ASNEEDED_CHECK_COVERAGE_H
#define ASNEEDED_CHECK_COVERAGE_H

#include "elf/binary.h"
#include "judge/finding.h"
#include "loader/closure.h"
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

/* roots.c: Files that belong on another machine than this one. */

/*
 * Whether the file is for another processor, with no loader here and no sysroot, so that nobody
 * can tell which libraries it will find. "system libc" in the rules says that the user can.
 */
bool roots_lack_machine(Arena *arena, const Closure *closure, const RuleSet *set);

/* One of `dirs` that holds a loader where a root directory does, and is not the root; or NULL. */
const char *roots_with_loader(Arena *arena, const Walk *walk, Strings dirs);

#endif
