/* Shows C++ symbols as C++, through c++filt. Where that is not installed, they stay as they are. */
#ifndef ASNEEDED_OUTPUT_DEMANGLE_H
#define ASNEEDED_OUTPUT_DEMANGLE_H

#include "base/text.h"

/* Replaces each text by one with its mangled names demangled. */
void demangle_texts(Arena *arena, Strings texts);

/* The same for all that has been written to the buffer. */
void demangle_buffer(Buffer *out);

#endif
