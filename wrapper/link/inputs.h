/* The inputs of a link, from its command line, its scripts and its dependency file. */
#ifndef ASNEEDED_LINK_INPUTS_H
#define ASNEEDED_LINK_INPUTS_H

#include "base/text.h"
#include "cmdline/command.h"
#include "loader/loader.h"

/* inputs.c: The files that a link line stands for. */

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

/*
 * script.c: Linker scripts: those that stand in for libraries, such as glibc's libm.so, and those
 * of -T.
 */

typedef struct {
    const char *name; /* a file, or -lNAME */
    bool as_needed;
} ScriptInput;

typedef VEC(ScriptInput) ScriptInputs;

/* NULL if the file cannot be read. */
const char *script_read(Arena *arena, const char *path);

/* The symbols that EXTERN and ENTRY name. */
Strings script_references(Arena *arena, const char *text);

/* False if the text does more than list inputs. */
bool script_parse(Arena *arena, const char *text, ScriptInputs *inputs);

/* depfile.c: What a linker writes for --dependency-file: every file that it opened. */

/* Empty if the file cannot be read. */
Strings depfile_read(Arena *arena, const char *path);

/* script.c: The symbols that a link's flags and scripts refer to, which no object shows. */

/* Those of -u, -e, EXTERN and their like, also in scripts that stand among the inputs. */
Strings demands_gather(Arena *arena, const Command *command, const Inputs *inputs);

#endif
