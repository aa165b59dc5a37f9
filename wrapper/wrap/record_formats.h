/* A record as the user reads it: the verbose lines, a line of the log, and `explain`. */
#ifndef ASNEEDED_WRAP_RECORD_FORMATS_H
#define ASNEEDED_WRAP_RECORD_FORMATS_H

#include "wrap/record.h"

/* Writes to wherever the environment asks. Nothing that fails here fails the call. */
void record_publish(const Record *record);

void write_explanation(Buffer *out, const Record *record);

#endif
