/* Links whose objects hold LTO code that the line, as written, would not read. */
#ifndef ASNEEDED_REWRITE_RESCUE_H
#define ASNEEDED_REWRITE_RESCUE_H

#include "link/result.h"
#include "rewrite/lto.h"

typedef struct {
    Compiler compiler;
    LtoState state;     /* after flag repair */
    const char *linker; /* from -fuse-ld or --ld-path, or NULL */
    bool own_plugin;    /* the line loads a linker plugin itself, which may read anything */
} LtoLink;

/* Whether any reached part holds LTO code, so that the compiler's identity matters. */
bool rescue_is_relevant(const Code *code);

Edits rescue_edits(const Code *code, const LtoLink *link);

/* Why this link cannot read the part's code, and what to do. NULL if it can. */
const char *rescue_obstacle(Arena *arena, const Part *part, const LtoLink *link);

/* The parts whose code a successful link has left out although it was wanted. */
Parts rescue_lost_parts(const LinkResult *result, const LtoLink *link);

#endif
