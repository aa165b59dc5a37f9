/*
 * The engine: what changes if a NEEDED entry goes, or loads later? The wrapper, `trim`, `cost`,
 * `why` and `forbid unused` all ask here, and only show the answer.
 */
#ifndef ASNEEDED_NEEDED_NEEDED_H
#define ASNEEDED_NEEDED_NEEDED_H

#include "needed/question.h"

/* The entries that go or load later can all do so together. */
Verdicts needed_decide(Arena *arena, const Question *question);

#endif
