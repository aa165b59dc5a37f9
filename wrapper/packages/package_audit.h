/* Judges an installed conda package: its files by the rules, and its dependencies by its files. */
#ifndef ASNEEDED_PACKAGES_PACKAGE_AUDIT_H
#define ASNEEDED_PACKAGES_PACKAGE_AUDIT_H

#include "check/audit.h"
#include "packages/installed.h"

/* The rules that every package is held to. Call it before the user's are added. */
bool package_add_rules(const Installed *installed, Rules *rules, Error *error);

/* In place of audit_paths. `remarks` gains what the user should know was not judged. */
void package_audit(Audit *audit, Owners *owners, const Installed *installed, Strings *remarks);

#endif
