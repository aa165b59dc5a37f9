/* Linker scripts: those that stand in for libraries, such as glibc's libm.so, and those of -T. */
#ifndef ASNEEDED_LINK_SCRIPT_H
#define ASNEEDED_LINK_SCRIPT_H

#include "base/text.h"

typedef struct {
    const char *name; /* a file, or -lNAME */
    bool as_needed;
} ScriptInput;

typedef VEC(ScriptInput) ScriptInputs;

/* NULL if the file cannot be read. */
const char *script_read(Arena *arena, const char *path);

/* The symbols that EXTERN and ENTRY name. */
Strings script_references(Arena *arena, const char *text);

/* False if the text does more than list inputs. */
bool script_parse(Arena *arena, const char *text, ScriptInputs *inputs);

#endif
