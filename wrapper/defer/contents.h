/* What is written into the assembled stubs. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_CONTENTS_H
#define ASNEEDED_DEFER_CONTENTS_H

#include "defer/spec.h"
#include "elf/extend.h"

/* `fallbacks` has an element for each stub, as in Fallbacks. */
Extension contents_of(Arena *arena, const StubSpec *spec, Indexes fallbacks);

#endif
