/* Checks packages, installed or as archives. */
#ifndef ASNEEDED_PACKAGES_PACKAGE_AUDIT_H
#define ASNEEDED_PACKAGES_PACKAGE_AUDIT_H

#include "check/archives.h"
#include "check/audit.h"
#include "packages/installed.h"
#include "packages/owners.h"

/*
 * package_audit.c: The two ways into `check`: an installed conda package, or files, directories and
 * archives.
 */

/* The rules that every package is held to. Call it before the user's are added. */
bool package_add_rules(const Installed *installed, Rules *rules, Error *error);

/* Judges its files by the rules, and its dependencies by its files. `remarks` are for the user. */
void package_audit(Audit *audit, Owners *owners, const Installed *installed, Strings *remarks);

/* operands.c: judges files, directories and archives. Returns the renames, for rename_paths. */
Strings operands_audit(Audit *audit, Owners *owners, Strings operands, Strings *remarks);

/* debian.c: Holds a .deb to the dependencies in its control file. */

/* The origin of the rule that holds a .deb to its bound on libc6. */
#define DEBIAN_FLOOR_ORIGIN "Depends:1"

/* One paragraph of a control file or of dpkg's status. A field that is absent is "". */
typedef struct {
    const char *name, *architecture;
    const char *depends;  /* with Pre-Depends */
    const char *optional; /* Recommends and Suggests */
    const char *provides;
    const char *status; /* in dpkg's records only */
} Control;

/* The packages that are checked together, and those that are installed. */
typedef struct {
    Owners *owners;
    const Archives *archives;
    const Control **controls; /* for each archive; NULL unless it is a .deb */
    Map by_name;              /* to a Control */
    Map available; /* the names, also virtual ones, of those that are installed or being checked */
    bool has_read_status;
} DebianSystem;

typedef struct {
    DebianSystem *system;
    const Control *control;
    const char *glibc_floor; /* the lower bound on libc6, or NULL */
    Target machine;          /* zero for an architecture such as "all" */
} DebianPackage;

DebianSystem debian_system(Owners *owners, const Archives *archives);

/* `control` is NULL in the result if the archive has no control file. */
DebianPackage debian_package(DebianSystem *system, const Unpacked *archive);

/* Adds the `undeclared` findings. The closure must have symbols. */
void debian_judge_file(const DebianPackage *package, Arena *scratch, AuditedFile *file);

#endif
