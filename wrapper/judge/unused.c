#include "judge/checks.h"
#include "needed/needed.h"

void check_unused(Inspection *in) {
    const Loaded *subject = in->closure->subject;
    if (!loaded_symbols(subject))
        return;
    Verdicts verdicts = needed_decide(in->arena, &(Question){in->closure, .set = in->set});
    for (size_t i = 0; i < verdicts.len; i++) {
        const Loaded *library = subject->needs.at[i];
        if (verdicts.at[i].fate == FATE_GOES)
            inspection_report(in, in->forbid, library,
                              text_format(in->arena, "needs %s and does not use it", library->name))
                ->advice = "link with --as-needed, \"drop\" it or run asneeded trim; \"keep\" it "
                           "if it works in a way that no file shows";
    }
}
