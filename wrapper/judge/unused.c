#include "judge/checks.h"
#include "judge/judge.h"
#include "needed/needed.h"

const bool *judge_unused_entries(Arena *arena, const Closure *closure, const RuleSet *set) {
    const Loaded *subject = closure->subject;
    bool *unused = NEW_ARRAY(arena, bool, subject->needs.len);
    if (!loaded_symbols(subject))
        return unused;
    Verdicts verdicts = needed_decide(arena, &(Question){closure, .set = set});
    /* The file means to use a library that has its symbols for the other C++ ABI. */
    for (size_t i = 0; i < verdicts.len; i++)
        unused[i] = verdicts.at[i].fate == FATE_DROPPED &&
                    !cxx_abi_mismatches(arena, binding_unresolved(arena, closure, subject),
                                        subject->needs.at[i])
                         .len;
    return unused;
}

void check_unused(Inspection *in) {
    LoadedList needs = in->closure->subject->needs;
    const bool *unused = judge_unused_entries(in->arena, in->closure, in->set);
    for (size_t i = 0; i < needs.len; i++)
        if (unused[i])
            inspection_report(
                in, in->forbid, needs.at[i],
                text_format(in->arena, "needs %s and does not use it", needs.at[i]->name))
                ->advice = "link with --as-needed, \"drop\" it or run asneeded trim; \"keep\" it "
                           "if it has an effect without being called";
}
