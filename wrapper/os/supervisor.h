/* Runs children while standing in for them: signals sent here reach them, and none outlives us. */
#ifndef ASNEEDED_OS_SUPERVISOR_H
#define ASNEEDED_OS_SUPERVISOR_H

#include "os/capture.h"

#include <signal.h>

typedef struct {
    Arena *arena;
    sigset_t caller_mask;
    sigset_t stops; /* the signals that would have ended the process */
    bool released;
    bool caller_ignores_children;
    int signals;   /* a signalfd */
    int interrupt; /* the first signal that asked us to stop, or 0 */
} Supervisor;

typedef struct {
    int status; /* as from wait */
    Capture messages;
} Outcome;

/* From here on, signals that end a process are held until they are asked for. */
bool supervisor_start(Supervisor *supervisor, Arena *arena);

/* For a child that is a whole build: the processes that it leaves behind are its own business. */
void supervisor_disown_orphans(void);

/*
 * For long work that makes no other file: from here on, such a signal deletes `file`, if that is
 * not NULL, and ends the process at once. That lasts until the next hold or run.
 */
void supervisor_release(Supervisor *supervisor, const char *file);
void supervisor_hold(Supervisor *supervisor);

/* After an interrupt this starts nothing, and the status is that of death by the signal. */
Outcome supervisor_run(Supervisor *supervisor, const char *path, Strings argv, bool capture);

/* The signal that asked us to stop, or 0. */
int supervisor_interrupt(Supervisor *supervisor);

#endif
