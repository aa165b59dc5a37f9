/* The options of asneeded's own commands. */
#ifndef ASNEEDED_COMMANDS_USAGE_H
#define ASNEEDED_COMMANDS_USAGE_H

#include "loader/loader.h"
#include "output/format.h"
#include "rules/rules.h"

typedef struct {
    const char *synopsis;
    const char *options;   /* with spaces between, and "=" after each that takes a value */
    const Format *formats; /* NULL if it has no --format */
    size_t fewest, most;   /* operands */
    bool takes_command;    /* the first operand ends the options */
} Usage;

#define MACHINE_OPTIONS "--library-path= --sysroot= --no-ld-cache"
#define LOADER_OPTIONS MACHINE_OPTIONS " --destdir="
#define RULES_OPTIONS "--rules= --rule="

typedef struct {
    Strings operands;
    Map values; /* an option's name to the Strings that it was given */
    const Format *format;
    Strings renames; /* for rename_paths: a command that unpacks archives sets them */
    Loader loader;   /* set up by LOADER_OPTIONS */
} Options;

/* On failure it has said why. */
bool usage_parse(Arena *arena, const Usage *usage, Strings args, Options *options);

/* One for each time that the option was given. A flag's value is "". */
Strings usage_values(const Options *options, const char *name);

/* The last of them, or NULL. */
const char *usage_value(const Options *options, const char *name);

/* Adds what RULES_OPTIONS name, or else the usual rules file. */
bool usage_read_rules(const Options *options, Rules *rules, Error *error);

/* The same, but on failure it has said why. */
bool usage_add_rules(Arena *arena, const Options *options, Rules *rules);

/*
 * Says each error, and prints `result` unless it is NULL. Returns 2 if there is an error or the
 * output cannot be written, and otherwise `code`.
 */
int usage_finish(Arena *arena, const Options *options, const void *result, Strings errors,
                 int code);

#endif
