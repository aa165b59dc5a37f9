/* What the logs of a build come to. */
#ifndef ASNEEDED_INSPECT_REPORT_H
#define ASNEEDED_INSPECT_REPORT_H

#include "base/map.h"
#include "base/text.h"
#include "output/format.h"

/* One thing that happened, to however many outputs. */
typedef struct {
    const char *subject, *reason; /* either may be empty */
    Strings outputs;              /* sorted absolute paths, each once */
} Tally;

typedef struct {
    VEC(Tally *) all; /* those with the most outputs first */
    Map by_key;
} Tallies;

typedef struct {
    size_t links, probes; /* a probe is not counted as a link, nor in anything below but time */
    size_t repeated, failed, dry_runs;
    size_t cut_off;
    Tallies dropped;              /* by library */
    Tallies deferred;             /* likewise */
    Tallies kept;                 /* by library and reason */
    Tallies unregistered;         /* likewise: the linker dropped it, and its constructor with it */
    Strings unmatched_defers;          /* the places of the `defer` rules that matched no link */
    Tallies lto_lost;             /* by flag and reason */
    Tallies repeats;              /* by reason */
    Tallies cautions;             /* the wrapper's warnings, by text */
    Tallies faults;               /* by severity and message */
    Strings findings;             /* each a JSON object, as in the log */
    double own_time, repeat_time; /* processor microseconds */
    Strings warnings, errors;
} Report;

Report report_from_logs(Arena *arena, Strings paths);

/* What `report` can print. Each format takes a Report. Long JSON is written to standard output as
 * it is made. */
extern const Format report_formats[];

#endif
