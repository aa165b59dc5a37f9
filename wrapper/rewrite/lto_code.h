/* Links whose objects hold LTO code that the line, as written, would not read. */
#ifndef ASNEEDED_REWRITE_LTO_CODE_H
#define ASNEEDED_REWRITE_LTO_CODE_H

#include "link/code.h"
#include "rewrite/lto.h"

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
