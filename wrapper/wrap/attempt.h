/* One run of a plan, and the file that it wrote. It is constant once made. */
#ifndef ASNEEDED_WRAP_ATTEMPT_H
#define ASNEEDED_WRAP_ATTEMPT_H

#include "judge/finding.h"
#include "os/supervisor.h"
#include "wrap/plan.h"

typedef struct Attempt {
    const Plan *plan;
    const struct Attempt *earlier; /* NULL for the first */
    long earlier_time;             /* processor microseconds of all those */
    Outcome outcome;               /* its messages have not been shown yet */
    const char *file;              /* the regular file that is this run's work, or NULL */

    /* These are read only after a success, and only if the plan has a use for them. */
    const Binary *binary; /* NULL if it was not read */
    LinkResult result;    /* its closure is NULL unless the file is dynamic */
    bool listed_inputs;   /* the linker did, so those that the compiler adds are known too */
    Verdicts verdicts;    /* what is to become of each of its NEEDED entries */
    Findings refusals;    /* the libraries that `defer` names and cannot defer */
} Attempt;

/* Deletes what `earlier` wrote, so that no link reads another's output, and runs the plan. */
const Attempt *attempt_run(Supervisor *supervisor, const Plan *plan, const Attempt *earlier);

/* Deletes the output, if the attempt wrote it. */
void attempt_discard(const Attempt *attempt);

/* While its output is studied, a signal deletes that and ends the process. */
void attempt_release_signals(Supervisor *supervisor, const Attempt *attempt);

/* The libraries of the line that the output will need once it is pruned. */
InputList attempt_needed_inputs(const Attempt *attempt);

/* Those that the compiler supplies and `add-rpath` names, where the loader would not find them. */
InputList attempt_unreached(const Attempt *attempt);

/* The code in which a successful link may have lost LTO code, and no more of the archives. */
const Code *attempt_suspect_code(const Attempt *attempt);

#endif
