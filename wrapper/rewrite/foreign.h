/* Flags that have leaked from another compiler, as through mpicc, pg_config or llvm-config. */
#ifndef ASNEEDED_REWRITE_FOREIGN_H
#define ASNEEDED_REWRITE_FOREIGN_H

#include "cmdline/edit.h"
#include "rules/rules.h"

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

#endif
