/* What a linked file's constructors call, as far as its machine code shows. */
#ifndef ASNEEDED_ELF_CALL_GRAPH_H
#define ASNEEDED_ELF_CALL_GRAPH_H

#include "base/text.h"

/*
 * The sorted names of the file's own functions that a chain of direct calls leads to from
 * .init_array. Whether a call is really made is not known. There are none for a stripped file, nor
 * for machines other than x86-64 and aarch64.
 */
Strings call_graph_from_constructors(Arena *arena, const char *path);

#endif
