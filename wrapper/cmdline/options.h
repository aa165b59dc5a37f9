/* The options of compiler drivers and of linkers. */
#ifndef ASNEEDED_CMDLINE_OPTIONS_H
#define ASNEEDED_CMDLINE_OPTIONS_H

#include "base/text.h"

/* What an option can mean, and to which tool. */

/* Whose options a command is written in. */
typedef enum {
    DIALECT_GCC, /* also clang's, and that of any compiler that is not known by name */
    DIALECT_NVCC,
    DIALECT_NVHPC,
    DIALECT_INTEL,
    DIALECT_FLANG,
    DIALECT_LD,
} Dialect;

typedef enum {
    ROLE_OTHER,      /* has no bearing on which definitions a link takes */
    ROLE_UNMODELLED, /* may have, in a way that the proof of a hoist does not follow */
    ROLE_UNKNOWN,    /* in no table, and taken to have no value */
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_LIBRARY,
    ROLE_LIBRARY_DIR,
    ROLE_QUERY,       /* prints something, and builds nothing */
    ROLE_NOT_DYNAMIC, /* the output is static or relocatable */
    ROLE_SYSROOT,
    ROLE_UNDEFINED,
    ROLE_SCRIPT,
    ROLE_RPATH,
    ROLE_OTHER_SYNTAX, /* what follows is not in the syntax of gcc or ld */

    /* Drivers only. */
    ROLE_NO_LINK,
    ROLE_LANGUAGE,
    ROLE_LINKER_LIST,
    ROLE_LINKER_WORD,
    ROLE_LINKER_CHOICE,
    ROLE_COMPILER_CHOICE,
    ROLE_TARGET, /* bears on where the driver finds libraries */

    /* Linkers only. */
    ROLE_AS_NEEDED,
    ROLE_NO_AS_NEEDED,
    ROLE_PUSH_STATE,
    ROLE_POP_STATE,
    ROLE_WHOLE_ARCHIVE,
    ROLE_NO_WHOLE_ARCHIVE,
    ROLE_BSTATIC,
    ROLE_BDYNAMIC,
    ROLE_START_LIB,
    ROLE_END_LIB,
    ROLE_START_GROUP,
    ROLE_END_GROUP,
    ROLE_SONAME,
    ROLE_RPATH_LINK,
    ROLE_DEPENDENCY_FILE,
    ROLE_PLUGIN,
    ROLE_THINLTO, /* tunes the LTO of lld, thin or not */
    ROLE_WRAP,
} Role;

typedef unsigned long long Roles;

#define ROLE_BIT(role) (1ULL << (role))

/* options.c: What is known about the options of compiler drivers and of linkers. */

typedef struct {
    Role role;
    const char *value; /* NULL for a flag, and where the value is missing */
    size_t span;       /* 2 if the value is the next word, whether or not there is one */
} Option;

/*
 * No table is ever complete. A word that is in none, or that only begins like a row, as
 * -mthread-model does like -m, may take the next word as its value. Whether `next` may be that.
 */
bool option_may_take(Option option, const char *word, const char *next);

/* The names that such a word holds, as "--need=a,b" does a and b. Any may be a symbol to link. */
Strings option_possible_symbols(Arena *arena, Option option, const char *word);

Dialect dialect_of_compiler(const char *path);

/* `next` is NULL at the end of the line. */
Option option_of_driver(Dialect dialect, const char *word, const char *next);
Option option_of_linker(const char *word, const char *next);

#endif
