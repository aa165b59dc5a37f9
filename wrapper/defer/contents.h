/* What is written into the assembled stubs. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_CONTENTS_H
#define ASNEEDED_DEFER_CONTENTS_H

#include "defer/stubs.h"
#include "elf/extend.h"

Extension contents_of(Arena *arena, const StubOrder *order);

#endif
