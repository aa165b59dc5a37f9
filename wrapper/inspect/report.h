/* Summarises the wrapper's logs. */
#ifndef ASNEEDED_INSPECT_REPORT_H
#define ASNEEDED_INSPECT_REPORT_H

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "output/output.h"

/* report.c: What the logs of a build come to. */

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
    Strings unmatched_defers;     /* the places of the `defer` rules that matched no link */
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

/* report_log.c: Reads the wrapper's log a line at a time, so that its length costs no memory. */

/* Ready once the first three fields are set. */
typedef struct {
    Arena *arena;
    /* What it is given lasts only for that call. */
    void (*visit)(void *visitor, Arena *scratch, json_object *record);
    void *visitor;
    size_t cut_off; /* lines that a killed job or a full disk left unfinished */
    Strings warnings, errors;
} LogReader;

/* The file may be a pipe. A bad line does not keep the others from being read, but for one over 64
 * MiB. */
void log_read(LogReader *reader, const char *path);

#endif
