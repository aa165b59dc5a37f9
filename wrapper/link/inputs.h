/* The files that a link line stands for. */
#ifndef ASNEEDED_LINK_INPUTS_H
#define ASNEEDED_LINK_INPUTS_H

#include "cmdline/command.h"
#include "loader/loader.h"

typedef enum {
    INPUT_UNKNOWN, /* not found, or not understood; it may be a shared library */
    INPUT_SOURCE,
    INPUT_OBJECT,
    INPUT_ARCHIVE,
    INPUT_SHARED,
} InputKind;

/* An item that is a linker script gives several inputs, and any other item one. */
typedef struct {
    InputKind kind;
    const LinkItem *item; /* NULL for what the driver added */
    const char *path;     /* NULL if it was not found */
    const char *name;     /* what NEEDED would say; for an unknown input, a guess */
    const Binary *binary; /* of a shared library */
    bool optional;        /* a script lists it under AS_NEEDED */
    bool on_system;       /* the toolchain found it, and not the command line */
} Input;

/*
 * Where the toolchain looks for libraries, in order. For "mpicc -LA -Wl,-LB" the linker tries what
 * mpicc puts first, then A, then the compiler's directories, then B, and last its own.
 */
typedef struct {
    Strings all;
    size_t before_line;   /* how many come before A */
    size_t from_compiler; /* how many come before B */
} SystemDirs;

/* What is known of the link beyond its command line. Any of it may be empty. */
typedef struct {
    Strings reported; /* the files that the linker says it opened */
    SystemDirs system_dirs;
    Strings needed;     /* the output's NEEDED list */
    const char *output; /* once it is written; "-o libfoo.so -lfoo" did not read that file */
    Target target;
} Hints;

typedef struct {
    VEC(Input) all; /* in the order of the line, and then the driver's */
    Map by_name;    /* for inputs_named */
    LinkerView view;
} Inputs;

typedef VEC(const Input *) InputList;

Inputs *inputs_resolve(Store *store, const Command *command, const Hints *hints);

/* The shared libraries that this entry of a NEEDED list can stand for. */
InputList inputs_named(const Inputs *inputs, const char *needed);

/* The names that rules know a library by: its SONAME's, its file's and the line's. */
Strings input_names(Arena *arena, const Input *input);

/* Whether it is, or may be, a shared library. */
bool input_may_be_shared(const Input *input);

#endif
