/* Shows that a hoisted link gave the same program as the line as written would have. */
#ifndef ASNEEDED_REWRITE_PROOF_H
#define ASNEEDED_REWRITE_PROOF_H

#include "link/result.h"
#include "rewrite/hoist.h"

/* NULL if that is shown, and nothing that `drop` names is left over. Otherwise what is in doubt. */
const char *proof_doubt(const LinkResult *hoisted, const Hoist *hoist);

#endif
