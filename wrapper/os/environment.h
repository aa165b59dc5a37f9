/* What this process has inherited, and the processor that it runs on. */
#ifndef ASNEEDED_OS_ENVIRONMENT_H
#define ASNEEDED_OS_ENVIRONMENT_H

#include "base/text.h"

#include <stdbool.h>

/* environment.c: What this process was started as and with. */

typedef struct {
    const char *name, *value;
} Variable;

typedef VEC(Variable) Variables;

/* NULL if the variable is unset or empty. */
const char *environment_value(const char *name);

/* A NULL value unsets it. The environment then points into the arena. */
void environment_set(Arena *arena, const char *name, const char *value);

/* Whether the variable is set to anything but "" and "0". */
bool environment_flag(const char *name);

/* The directories of a variable such as PATH, with "." for an empty entry. */
Strings environment_dirs(Arena *arena, const char *name);

/* $TMPDIR, or else /tmp. */
const char *environment_temporary_dir(void);

/* The path that was given to exec, symlinks unresolved. */
const char *environment_invoked_path(void);

/* This program's own file, or NULL. The directories on the way may be relative, or symlinks. */
const char *environment_program(Arena *arena);

/* Whether a person is watching `fd` on a terminal that takes escape sequences. */
bool environment_is_terminal(int fd);
bool environment_wants_colour(int fd);

/* nesting.c: What the wrappers above this process have told it. */

enum { NESTING_DEEPEST = 16 };

typedef struct {
    unsigned depth;  /* how many wrappers are above */
    unsigned tool;   /* nesting_tag of the program that the nearest one started */
    unsigned output; /* nesting_tag of the file that one of them will judge, or 0 */
} Nesting;

Nesting nesting_inherited(void);

/* A short hash, which is never 0. */
unsigned nesting_tag(const char *path);

/* Sets what this process's children, or the program that it execs, will inherit. */
void nesting_pass_on(Nesting nesting);

/*
 * cpu.c: What glibc's loader learns from this machine's processor. Both answers are for x86-64
 * only.
 */

typedef struct {
    int level;    /* the psABI level, 1 to 4, or 0 on another architecture */
    bool haswell; /* glibc calls the platform "haswell", not "x86_64" */
} Cpu;

Cpu cpu_describe(void);

#endif
