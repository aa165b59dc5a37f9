/* Reads the wrapper's log a line at a time, so that its length costs no memory. */
#ifndef ASNEEDED_INSPECT_REPORT_LOG_H
#define ASNEEDED_INSPECT_REPORT_LOG_H

#include "base/json.h"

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
