/* The options of asneeded's own commands. */
#ifndef ASNEEDED_COMMANDS_USAGE_H
#define ASNEEDED_COMMANDS_USAGE_H

#include "base/error.h"
#include "loader/loader.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_DOT } Format;

typedef struct {
    const char *synopsis;
    const char *options; /* those that it takes, with spaces between */
    const char *formats;
    size_t fewest, most; /* operands */
    bool takes_command;  /* the first operand ends the options */
} Usage;

typedef struct {
    Strings operands;
    Strings rule_files, rule_lines;
    const char *dir;
    Format format;
    Loader loader;
} Options;

/* On failure it has said why. */
bool usage_parse(Arena *arena, const Usage *usage, Strings args, Options *options);

/* Says each error, writes the output, and returns 2 if either calls for that or else `code`. */
int usage_finish(Buffer *out, Strings errors, int code);

#define LOADER_OPTIONS "--library-path --sysroot --no-ld-cache --format"

#endif
