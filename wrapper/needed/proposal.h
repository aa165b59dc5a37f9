/* What the rules, and a file's own symbols, would have become of its entries. */
#ifndef ASNEEDED_NEEDED_PROPOSAL_H
#define ASNEEDED_NEEDED_PROPOSAL_H

#include "needed/question.h"

/* The guarantee has not been asked yet. The closure needs to have only the file's direct libraries.
 */
Verdicts proposal_for(Arena *arena, const Question *question);

/* Makes the entry load at start if it is to be deferred and that is enough, and else stay. */
void proposal_withdraw(Verdict *verdict, Cause cause);

/* The last `keep`, `pin` or `drop` that names a library by any of these names, or NULL. */
const Rule *proposal_rule(const RuleSet *set, Strings names);

#endif
