/* Reads rules files, with their includes. */
#ifndef ASNEEDED_RULES_LOAD_H
#define ASNEEDED_RULES_LOAD_H

#include "rules/rules.h"

/* It has no rule yet. Most callers want judge_default_rules. */
Rules *rules_create(Arena *arena);

/* As if a `forbid` line, or a `warn forbid` line, came next. */
void rules_forbid_by_default(Rules *rules, Fault fault, bool warn);

/* The program's own copy of default.rules. It goes ahead of all files, even those read already. */
void rules_add_built_in(Rules *rules);

/* Only with `may_be_pipe` is anything but a regular file opened. */
bool rules_add_file(Rules *rules, const char *path, bool may_be_pipe, Error *error);

/* `name` stands for the text in messages. Relative paths start at the working directory. */
bool rules_add_text(Rules *rules, const char *name, Bytes text, Error *error);

/* The same, but relative paths start at `dir`. */
bool rules_add_text_in(Rules *rules, const char *name, const char *dir, Bytes text, Error *error);

#endif
