/*
 * What a library does before main, no symbol shows. But its constructor can only matter to the rest
 * of the process through the symbols that it takes from there. libglog's registers flags with
 * libgflags, so it stays; libcudart's calls only libc, so it goes. Destructors count too.
 */
#include "needed/passes.h"
#include "needed/traits.h"

Change self_registration_change(const Loaded *library, const Callee *callee) {
    Change change = change_of(REASON_CONSTRUCTOR, NULL, callee->symbol, library);
    change.cause.other =
        callee->from_host ? "the program that loads it" : loaded_name(callee->provider);
    return change;
}

Change pass_self_registration(Trial *trial, const Doubts *doubts) {
    (void)doubts;
    bool *left = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (loaded, trial->closure->order)
        left[(*loaded)->position] = trial_has_left(trial, *loaded);

    /* A dropped entry cannot lean on a deferred library to bring it, since that may be absent. */
    bool *lost = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    for (size_t i = 0; i < trial->file->needs.len; i++) {
        const Loaded *library = trial->file->needs.at[i];
        if (library && trial_member(trial, trial->file)->verdicts[i].fate == FATE_GOES)
            lost[library->position] = !trial_is_early(trial, library);
    }

    EACH (library, trial->concerned) {
        if (!(left[(*library)->position] || lost[(*library)->position]) ||
            !trial_member(trial, *library)->guarded ||
            !traits_has_constructor(trial->closure, *library))
            continue;
        Callees reached = process_reach(trial->arena, trial->process, *library, left);
        EACH (callee, reached)
            if (!left[callee->provider->position] && callee->provider != *library)
                return self_registration_change(*library, callee);
    }
    return (Change){0};
}
