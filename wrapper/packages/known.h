/* What is known of conda-forge's packages beyond their records. */
#ifndef ASNEEDED_PACKAGES_KNOWN_H
#define ASNEEDED_PACKAGES_KNOWN_H

#include <stdbool.h>

/* A driver comes with the machine, and no package can bring it. The default rules have the list. */
#define KNOWN_DRIVER_RULE "system @driver"

/* The compilers add these to the dependencies of all that they build, needed or not. */
bool known_is_runtime(const char *package);

/* These have a library, but are mostly depended on to run scripts. */
bool known_is_interpreter(const char *package);

/* The package that has a library of this SONAME, for those that most machines have too; or NULL. */
const char *known_package_of(const char *library);

#endif
