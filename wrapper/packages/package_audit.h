/* The two ways into `check`: an installed conda package, or files, directories and archives. */
#ifndef ASNEEDED_PACKAGES_PACKAGE_AUDIT_H
#define ASNEEDED_PACKAGES_PACKAGE_AUDIT_H

#include "check/audit.h"
#include "packages/installed.h"

/* The rules that every package is held to. Call it before the user's are added. */
bool package_add_rules(const Installed *installed, Rules *rules, Error *error);

/* Judges its files by the rules, and its dependencies by its files. `remarks` are for the user. */
void package_audit(Audit *audit, Owners *owners, const Installed *installed, Strings *remarks);

/* operands.c: judges files, directories and archives. Returns the renames, for rename_paths. */
Strings operands_audit(Audit *audit, Owners *owners, Strings operands, Strings *remarks);

#endif
