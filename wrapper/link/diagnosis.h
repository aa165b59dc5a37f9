/* Why a link has failed on an undefined symbol, where the files show it. */
#ifndef ASNEEDED_LINK_DIAGNOSIS_H
#define ASNEEDED_LINK_DIAGNOSIS_H

#include "link/result.h"

/* One sentence, or NULL. */
const char *diagnosis_of_failure(LinkFiles *files, const Command *command, const Hints *hints,
                                 Strings drivers_words);

#endif
