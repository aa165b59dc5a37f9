/* Judges a link's output, and traces each finding to the objects that cause it. */
#ifndef ASNEEDED_WRAP_VERDICT_H
#define ASNEEDED_WRAP_VERDICT_H

#include "wrap/output.h"

/* The output must have been read. False if it cannot be judged. */
bool verdict_reach(const Output *output, Findings *findings, Error *error);

#endif
