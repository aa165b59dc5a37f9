/* Each role of the program. They return the exit code, and `args` excludes the command's name. */
#ifndef ASNEEDED_COMMANDS_COMMANDS_H
#define ASNEEDED_COMMANDS_COMMANDS_H

#include "base/error.h"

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

#endif
