/* What the rules, and a file's own symbols, would have become of its entries. */
#ifndef ASNEEDED_NEEDED_PROPOSAL_H
#define ASNEEDED_NEEDED_PROPOSAL_H

#include "needed/question.h"

/* The guarantee has not been asked yet. The closure needs to have only the file's direct libraries.
 */
Verdicts proposal_for(Arena *arena, const Question *question);

/* Makes the entry stay. One that `defer` was to drop is loaded at start instead. */
void proposal_withdraw(Verdict *verdict, Cause cause);

/* The last `keep`, `pin` or `drop` that names a library by any of these names, or NULL. */
const Rule *proposal_rule(const RuleSet *set, Strings names);

/* The `defer` for the entry, or a later `keep` or `pin` that makes an exception to it; or NULL. */
const Rule *proposal_deferring_rule(Arena *arena, RuleSet set, Strings names, const char *entry);

/* Whether `drop` names the entry with more than a catch-all such as "*" or "lib*". */
bool proposal_names_to_drop(Arena *arena, const Question *question, const char *entry);

#endif
