/* The small linker scripts that stand in for libraries, such as glibc's libm.so. */
#ifndef ASNEEDED_LINK_SCRIPT_H
#define ASNEEDED_LINK_SCRIPT_H

#include "base/text.h"

typedef struct {
    const char *name; /* a file, or -lNAME */
    bool as_needed;
} ScriptInput;

typedef VEC(ScriptInput) ScriptInputs;

/* False if the text does more than list inputs. */
bool script_parse(Arena *arena, const char *text, ScriptInputs *inputs);

#endif
