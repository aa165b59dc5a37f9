/* What `check` is given: files, directories and archives. */
#ifndef ASNEEDED_CHECK_OPERANDS_H
#define ASNEEDED_CHECK_OPERANDS_H

#include "check/audit.h"

/* Judges them all. `conda_prefix` may be NULL. `remarks` are for the user, and no findings. */
void operands_audit(Audit *audit, Strings operands, const char *conda_prefix, Strings *remarks);

#endif
