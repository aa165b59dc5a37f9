/* Runs the real linker, more than once if that is needed. */
#ifndef ASNEEDED_WRAP_ATTEMPT_H
#define ASNEEDED_WRAP_ATTEMPT_H

#include "defer/stubs.h"
#include "judge/judge.h"
#include "os/process.h"
#include "wrap/plan.h"

/* attempt.c: One run of a plan, and the file that it wrote. It is constant once made. */

typedef struct Attempt {
    const Plan *plan;
    const struct Attempt *earlier; /* NULL for the first */
    long earlier_time;             /* processor microseconds of all earlier attempts */
    Outcome outcome;               /* its messages have not been shown yet */
    const char *file;              /* the regular file that this run wrote, or NULL */

    /* These are read only after a success, and only if the plan has a use for them. */
    const Binary *binary; /* NULL if it was not read */
    LinkResult result;    /* its closure is NULL unless the file is dynamic */
    bool listed_inputs; /* the linker listed them, so those that the compiler adds are known too */
    Verdicts verdicts;  /* what is to become of each of its NEEDED entries */
    Findings refusals;  /* the libraries that `defer` names and cannot defer */
} Attempt;

/* Deletes what `earlier` wrote, so that no link reads another's output, and runs the plan. */
const Attempt *attempt_run(Supervisor *supervisor, const Plan *plan, const Attempt *earlier);

/* Deletes the output, if the attempt wrote it. */
void attempt_discard(const Attempt *attempt);

/* While the output is being examined, a signal deletes it and ends the process. */
void attempt_release_signals(Supervisor *supervisor, const Attempt *attempt);

/* The libraries of the line that the output will need once it is pruned. */
InputList attempt_needed_inputs(const Attempt *attempt);

/* Those that the compiler supplies and `add-rpath` names, where the loader would not find them. */
InputList attempt_unreached(const Attempt *attempt);

/* The code in which a successful link may have lost LTO code, and no more of the archives. */
const Code *attempt_suspect_code(const Attempt *attempt);

/* fallback.c: Whether an attempt is final, and if not, what to try next. */

/* NULL if there is nothing more to try. No step is taken twice, so this comes to an end. */
const Plan *fallback_after(const Attempt *attempt);

/*
 * defer.c: `defer`, once the line has been linked as written. That output shows which functions
 * come from each library. The line is linked once more, with stubs for them in front. The libraries
 * stay on it, so that the program exports what they call back, and their entries are pruned
 * afterwards.
 */

/*
 * The final attempt, which may be `written` itself. This is not a fallback, because the first
 * output is kept until the second has been verified: `warn defer` may need it.
 */
const Attempt *defer_after(Supervisor *supervisor, const Attempt *written);

/* defer_link.c: The second link of `defer`. */

/*
 * Replaces the output by one that has the stubs and can do without what `verdicts` marks, and
 * returns the attempt that describes it. On failure the output is still that of `written`, and
 * `error` has a clause that says why; or the attempt has a refusal, for a bad stand-in.
 */
Attempt defer_link(Supervisor *supervisor, const Attempt *written, StubSpec *spec,
                   Verdicts verdicts, Error *error);

/*
 * defer_exports.c: A program may interpose a function of an indirect dependency, as LAPACK's users
 * do with xerbla_. GNU ld exports the program's definition because it reads the DT_NEEDED entries
 * of the libraries on the line. It cannot see a deferred library, so it is given the names. The
 * other linkers never read indirect dependencies.
 */

/* The attempt that exports those names, which is `written` if there are none. */
const Attempt *defer_exports_restore(Supervisor *supervisor, const Attempt *written);

/*
 * link.c: A link from start to finish: the attempts, the verdict, and what the user sees of them.
 */

typedef struct {
    int status;    /* the real tool's, as from wait */
    bool rejected; /* the output broke a rule, and is deleted */
    bool unjudged; /* it could not be judged, and is deleted */
} LinkEnd;

/* Whether anything has to happen after the real tool has run. */
bool link_needs_watching(const Plan *plan);

LinkEnd link_run(const Plan *plan);

#endif
