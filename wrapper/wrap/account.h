/* A record as the user reads it: the verbose lines, a line of the log, and `explain`. */
#ifndef ASNEEDED_WRAP_ACCOUNT_H
#define ASNEEDED_WRAP_ACCOUNT_H

#include "wrap/record.h"

/* Writes to wherever the environment asks. Nothing that fails here fails the call. */
void account_give(const Record *record);

void write_explanation(Buffer *out, const Record *record);

#endif
