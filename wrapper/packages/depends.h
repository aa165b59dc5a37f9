/* `undeclared` and `surplus`: a package's dependencies beside the libraries that its files need. */
#ifndef ASNEEDED_PACKAGES_DEPENDS_H
#define ASNEEDED_PACKAGES_DEPENDS_H

#include "check/audit.h"
#include "packages/installed.h"

/* Ready once the first two fields are set. */
typedef struct {
    Owners *owners;
    const Installed *installed;
    size_t files;
    Map wanted; /* the libraries that those files need or load later, without versions */
    Map used;   /* the names of the dependencies that they have a use for */
} DependsCheck;

/* For each dynamic file of the package. The closure must have symbols. */
void depends_judge_file(DependsCheck *check, Arena *scratch, AuditedFile *file);

/* Makes the dependencies that ensure these packages count as used. */
void depends_note_use(DependsCheck *check, Packages owners);

/* After the last file, by the rules outside any section. */
void depends_judge_surplus(DependsCheck *check, const RuleSet *set, Findings *findings);

/* Makes an `undeclared` finding advise to drop the library, if the file does not use it. */
void depends_advise_if_unused(Arena *scratch, const AuditedFile *file, Finding *finding);

#endif
