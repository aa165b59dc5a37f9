/* What the wrapper did with one call: as verbose lines, as a line of the log, and for `explain`. */
#ifndef ASNEEDED_WRAP_RECORD_H
#define ASNEEDED_WRAP_RECORD_H

#include "cmdline/edit.h"
#include "judge/finding.h"

typedef struct {
    const char *library;
    bool dropped;
    const char *reason;
} Fate;

typedef VEC(Fate) Fates;

typedef struct {
    const char *what, *reason;
} Step;

typedef struct {
    const Command *command; /* as it was given */
    Strings argv;           /* of the run that counted */
    const char *directory;
    bool probe;
    VEC(Step) steps; /* the edits that lead from the one to the other */
    Strings notes;

    /* For a link only. */
    unsigned links; /* how often the real tool ran */
    int status;
    Fates fates;
    Findings findings;
    long own_time, repeat_time; /* processor microseconds: ours, and of all runs but the last */
} Record;

void record_add_edits(Arena *arena, Record *record, const Command *command, Edits edits);

void write_record_verbose(Buffer *out, const Record *record);
void write_record_json(Buffer *out, const Record *record);
void write_record_explanation(Buffer *out, const Record *record);

#endif
