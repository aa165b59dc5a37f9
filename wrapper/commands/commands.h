/* The commands, and the options that they share. */
#ifndef ASNEEDED_COMMANDS_COMMANDS_H
#define ASNEEDED_COMMANDS_COMMANDS_H

#include "base/text.h"
#include "loader/loader.h"
#include "os/environment.h"
#include "output/output.h"
#include "rules/rules.h"

/* Each role of the program. They return the exit code, and `args` excludes the command's name. */

enum { EXIT_RULE_BROKEN = 1, EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

/* These two print the error, and give the exit code. The hint is for a tool that does not exist. */
int command_trouble(const Error *error);
int command_no_tool(bool exists, const Error *error, const char *hint);

int command_check(Arena *arena, Strings args);
int command_tree(Arena *arena, Strings args);
int command_why(Arena *arena, Strings args);
int command_snapshot(Arena *arena, Strings args);
int command_cost(Arena *arena, Strings args);
int command_diff(Arena *arena, Strings args);
int command_trim(Arena *arena, Strings args);
int command_report(Arena *arena, Strings args);
int command_explain(Arena *arena, Strings args);
int command_env(Arena *arena, Strings args);
int command_run(Arena *arena, Strings args);
int command_help(Arena *arena, Strings args);
int command_version(Arena *arena, Strings args);

/*
 * Whether the program's own file has this name, as a download may, and the name is not that of a
 * tool to stand for. A symlink always stands for the tool that it is named after.
 */
bool command_is_renamed_copy(Arena *arena, const char *invoked_as);

/* As "asneeded-NAME". */
int command_alias(Arena *arena, const char *name, Strings args);

/* As a symlink with the real tool's name. */
int command_shim(Arena *arena, const char *name, Strings args);

/* As "asneeded COMPILER ARGS". If there is no such compiler, one of `commands` may be meant. */
int command_launch(Arena *arena, Strings words, Strings commands);

/* usage.c: The options of asneeded's own commands. */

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

/* run.c: What `run` and `env` share. */

/* Makes the shims, checks the rules, and sets the variables, which it also lists. */
bool run_enter_build(const Options *options, Variables *variables, Error *error);

#endif
