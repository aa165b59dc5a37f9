/* Why a link has failed on an undefined symbol, where the files show it. */
#ifndef ASNEEDED_LINK_DIAGNOSIS_H
#define ASNEEDED_LINK_DIAGNOSIS_H

#include "link/result.h"

typedef struct {
    const char *note; /* one sentence, or NULL */

    /*
     * With no note: if every symbol has a definition, these are the libraries that only other
     * libraries need. The linker may have missed them.
     */
    LoadedList indirect;
} Diagnosis;

Diagnosis diagnosis_of_failure(LinkFiles *files, const Command *command, const Hints *hints,
                               Strings drivers_words);

#endif
