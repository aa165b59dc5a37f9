/* Each role of the program. They return the exit code, and `args` excludes the command's name. */
#ifndef ASNEEDED_COMMANDS_COMMANDS_H
#define ASNEEDED_COMMANDS_COMMANDS_H

#include "base/text.h"

enum { EXIT_RULE_BROKEN = 1, EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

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

/* As "asneeded-NAME". */
int command_alias(Arena *arena, const char *name, Strings args);

/* As a symlink with the real tool's name. */
int command_shim(Arena *arena, const char *name, Strings args);

/* As "asneeded COMPILER ARGS". If there is no such compiler, one of `commands` may be meant. */
int command_launch(Arena *arena, Strings words, Strings commands);

#endif
