/* Finishes the output of the attempt that counts: prunes it, and then judges it. */
#ifndef ASNEEDED_WRAP_FINISH_H
#define ASNEEDED_WRAP_FINISH_H

#include "judge/finding.h"
#include "wrap/attempt.h"

typedef struct {
    Verdicts verdicts; /* what has become of each entry that the linker wrote */
    Findings findings;
    Strings warnings;
    const char *problem; /* why the output cannot be judged or trusted, or NULL */
} Finished;

/* For an attempt that has succeeded. A dry run judges what the file would have been. */
Finished finish_output(const Attempt *attempt);

#endif
