/*
 * The engine: what changes if a NEEDED entry goes, or loads later? The wrapper, `trim`, `cost`,
 * `why` and `forbid unused` all ask here, and only show the answer.
 */
#ifndef ASNEEDED_NEEDED_NEEDED_H
#define ASNEEDED_NEEDED_NEEDED_H

#include "needed/question.h"

/* The entries that go or load later can all do so together. */
Verdicts needed_decide(Arena *arena, const Question *question);

/*
 * Most files use all that they need, which their direct libraries are enough to show. If no entry
 * goes or loads later here, this is the answer, and no closure has to be loaded.
 */
Verdicts needed_precheck(Arena *arena, Loader *loader, const char *path, const Binary *binary,
                       const RuleSet *set, Deferring deferring);

/* host.c: lets entries go that the file uses, but that its `host` supplies and `drop` names. */
void needed_drop_for_host(Arena *arena, const Question *question, Verdicts verdicts);

#endif
