/* Starting programs. */
#ifndef ASNEEDED_OS_PROCESS_H
#define ASNEEDED_OS_PROCESS_H

#include "base/text.h"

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

#endif
