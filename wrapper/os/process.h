/* Child processes and threads. */
#ifndef ASNEEDED_OS_PROCESS_H
#define ASNEEDED_OS_PROCESS_H

#include "base/memory.h"
#include "base/text.h"

#include <signal.h>

/* process.c: Starting programs. */

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* The real compiler or linker. */
typedef struct {
    const char *path; /* what to exec */
    const char *name; /* its argv[0] */
} Tool;

/* The signals by which one asks a process to end. The list ends with 0. */
extern const int process_stop_signals[];

/* Becomes the program. If that fails, says why and exits with 126 or 127, as a shell does. */
_Noreturn void process_exec(Arena *arena, const char *path, Strings argv);

/* All that a program prints, given no input, in the C locale. NULL if it fails, or if we
 * are asked to stop meanwhile. */
const char *process_ask(Arena *arena, Strings argv);

/* Likewise, but what it prints is given also if it fails. */
bool process_try(Arena *arena, Strings argv, const char **said);

typedef enum { PROCESS_SUCCEEDED, PROCESS_FAILED, PROCESS_NOT_STARTED } ProcessEnd;

/* The same again, for a caller that tells a missing program from one that fails. */
ProcessEnd process_run(Arena *arena, Strings argv, const char **said);

/*
 * The words that an ancestor was started with, and its program. The parent is generation 1. Empty
 * where /proc does not tell.
 */
Strings process_ancestor(Arena *arena, int generation, const char **file);

/* The exit code for a wait status. If a signal killed that process, it kills this one too. */
int process_mirror(int status);

/* Lets a write to a closed pipe, or past the file size limit, fail without killing us. */
void process_block_write_signals(void);

/* Processor time so far in microseconds: this process's own, or its finished children's. */
long process_cpu_time(bool children);

/*
 * capture.c: Holds back a child's standard output and error, so that they can be shown later or
 * dropped.
 */

typedef struct {
    int reader, writer; /* -1 when closed or not in use */
    Buffer text;
} Channel;

typedef struct {
    Channel out, err;
    bool merged; /* both went to one file, so `err` takes both and their order is kept */
} Capture;

/*
 * A stream that is a terminal gets a pseudo-terminal, so that the child chooses colour and width
 * as it would have. A stream that is closed, or cannot be captured, is left alone, as both are
 * unless `wanted`.
 */
Capture capture_open(Arena *arena, bool wanted);

/* Called in the child. */
void capture_redirect(const Capture *capture);

/* Reads what is there, without waiting. */
void capture_drain(Capture *capture);

void capture_close(Capture *capture);
void capture_replay(const Capture *capture);
bool capture_mentions(const Capture *capture, const char *text);

/*
 * supervisor.c: Runs children while standing in for them: signals sent here reach them, and none
 * outlives us.
 */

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

/* parallel.c: Spreads independent jobs over the processors. */

typedef void ParallelJob(Arena *arena, void *context, size_t index);

/* Runs `job` for each index below `count`. What the jobs allocate comes to belong to `arena`. */
void parallel_for(Arena *arena, size_t count, ParallelJob *job, void *context);

#endif
