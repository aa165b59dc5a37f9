/* Holds a .deb to the dependencies in its control file. */
#ifndef ASNEEDED_PACKAGES_DEBIAN_H
#define ASNEEDED_PACKAGES_DEBIAN_H

#include "check/archives.h"
#include "check/audit.h"
#include "packages/owners.h"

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
