/* What is written into the assembled stubs. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_CONTENTS_H
#define ASNEEDED_DEFER_CONTENTS_H

#include "defer/spec.h"
#include "elf/extend.h"

/* The size of asneeded_memory. */
uint64_t contents_memory(const StubSpec *spec);

/* `fallbacks` has an element for each import, as in Fallbacks. */
Extension contents_of(Arena *arena, const StubSpec *spec, Indexes fallbacks);

#endif
