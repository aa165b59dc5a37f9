/* One call of the real tool, with its flags repaired. It is constant once made. */
#ifndef ASNEEDED_WRAP_CALL_H
#define ASNEEDED_WRAP_CALL_H

#include "os/environment.h"
#include "os/process.h"
#include "rewrite/repair.h"
#include "rules/rules.h"

/* What was called, and from where. */
typedef struct {
    Tool tool;
    Strings words; /* the tool's name, and then its arguments */
    bool is_linker;
    const char *compiler;  /* the path of the program behind any launchers */
    const char *file;      /* where the symlinks of `compiler` lead, or NULL */
    size_t launchers;      /* how many of the words come before its name */
    size_t subcommand;     /* how many words after its name are part of it, as in "zig cc" */
    const Command *driver; /* for an intercepted linker, the line that `compiler` was given */
    Nesting nesting;       /* what the tool will inherit, unless its link is watched */
} Invocation;

typedef struct {
    Arena *arena;
    Invocation invocation;
    const Command *given;
    Edits strips; /* lead from `given` to `stripped` */
    const Command *stripped;
    Edits repairs; /* lead from `stripped` to `command` */
    const Command *command;
    ForeignRepair foreign; /* its edits are among the repairs */
    Rules *rules;
    const char *rules_file; /* NULL if there is none */
    LtoMode lto;
    bool dry_run;
    bool recorded; /* the call goes into the log or the verbose lines */

    /* These are not set for a compile that is passed through. */
    const char *directory; /* NULL if it has been deleted */
    const char *output;    /* as an absolute path */
    bool probe;
    bool nested; /* a wrapper above this one handles this same link */
} Call;

/* Returns NULL if the rules are bad. */
const Call *call_prepare(Arena *arena, Invocation invocation, Error *error);

/* The call with no repair at all. */
const Call *call_as_given(const Call *call);

/* The words that run the compiler, alone and with the flags that choose its linker and libraries.
 */
Strings call_compiler(const Call *call);
Strings call_toolchain(const Call *call);
Strings call_toolchain_of(Arena *arena, const char *compiler, const Command *command);

/* After a failure, says which flags are to blame, if the call is suspect. */
void call_explain_failure(const Call *call);

/* The rules for the output, given its SONAME. */
RuleSet call_rules(const Call *call, const char *soname);

/* A nesting_tag that is equal for all names of the output. */
unsigned call_output_tag(const Call *call);

/* The argv with these edits to `command`. */
Strings call_words(const Call *call, Edits edits);

/* The argv to run: words from a large response file go into a new one. A dry run has no edits. */
Strings call_argv(const Call *call, Edits edits);

#endif
