/* Shows that a hoisted link gives the same program as the line as written would. */
#ifndef ASNEEDED_REWRITE_PROOF_H
#define ASNEEDED_REWRITE_PROOF_H

#include "link/result.h"
#include "rules/rules.h"

/* NULL if that is shown, and otherwise what is in doubt. The linker has listed the inputs. */
const char *proof_doubt(const LinkResult *hoisted, const RuleSet *set);

/* The same before the link, from the line's own inputs. It saves a second link, and proves nothing.
 */
const char *proof_doubt_before_link(LinkFiles *files, const Command *command, Inputs *inputs,
                                    const RuleSet *set);

#endif
