/* Repairs flags that the compiler would reject, or that would lose LTO code. */
#ifndef ASNEEDED_REWRITE_REPAIR_H
#define ASNEEDED_REWRITE_REPAIR_H

#include "cmdline/command.h"
#include "link/code.h"
#include "os/compiler.h"
#include "rules/rules.h"

/* strip.c: Removes the flags that `strip` names. */

/* A flag goes with its value. "-Wl,FLAG" also finds FLAG in a longer list, and after -Xlinker. */
Edits strip_edits(Arena *arena, const Command *command, const RuleSet *set);

/* The `strip foreign` of this set, or NULL. */
const Rule *strip_foreign_rule(const RuleSet *set);

/*
 * foreign.c: Flags that have leaked from another compiler, as through mpicc, pg_config or
 * llvm-config.
 */

typedef struct {
    Edits edits;   /* the removals of `strip foreign`, and the respellings for nvcc */
    Strings notes; /* about the flags that the compiler rejects and the rule has to leave */
    bool suspect;  /* if the call fails, a flag may be the cause: see foreign_notes */
} ForeignRepair;

/*
 * `toolchain` is the compiler with the flags that choose its target, and `file` is where its
 * symlinks lead. `rule` is the `strip foreign` in force, or NULL. With no rule, only nvcc is asked
 * anything.
 */
ForeignRepair foreign_repair(Arena *arena, const Command *command, Strings toolchain,
                             const char *file, const Rule *rule);

/* After a failure: which flags of the line the compiler rejects, and the rules that remove them. */
Strings foreign_notes(Arena *arena, const Command *command, Strings toolchain);

/* lto.c: Repairs one compiler's LTO flags for another. */

bool lto_is_flag(const char *word);

/* Whether there is any flag that makes it worth asking which compiler this is. */
bool lto_has_flags(const Command *command);

Edits lto_repair(Arena *arena, const Command *command, LtoMode mode, Compiler compiler);

/* Removes lld's --lto and --thinlto options, for a linker that rejects them. */
Edits lto_remove_linker_options(Arena *arena, const Command *command, const char *reason);

typedef enum { LTO_UNSTATED, LTO_ENABLED, LTO_DISABLED } LtoState;

/* What the last of -flto and -fno-lto says. */
LtoState lto_state(const Command *command);

/* lto_code.c: Links whose objects hold LTO code that the line, as written, would not read. */

/* What a link can do with LTO code. Zeroed if there is none to do anything with. */
typedef struct {
    Compiler compiler;
    LtoState state;
    bool lld;
    bool own_plugin;     /* the line loads a linker plugin itself, which may read anything */
    bool lacks_plugin;   /* the compiler would load one that is not installed */
    LtoFormat format;    /* what a GCC writes, and so reads */
    bool format_unknown; /* it could not be asked */
} LtoLink;

/*
 * Asks the compiler, if the line or any reached part has to do with LTO. `compiler` is its path,
 * and `toolchain` that with the flags that choose its linker.
 */
LtoLink lto_link_describe(const Code *code, const Command *command, Strings compiler,
                          Strings toolchain);

Edits lto_code_flags(const Code *code, const LtoLink *link);

/* Why this link cannot read the part's code, and what to do. NULL if it can. */
const char *lto_code_unreadable(Arena *arena, const Part *part, const LtoLink *link);

/* The parts whose code a successful link has left out although it was wanted. */
Parts lto_code_lost(const Code *code, const LtoLink *link, Strings unresolved);

#endif
