/* What this process was started as and with. */
#ifndef ASNEEDED_OS_ENVIRONMENT_H
#define ASNEEDED_OS_ENVIRONMENT_H

#include "base/text.h"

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

#endif
