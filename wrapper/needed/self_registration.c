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

/* `lost` has the libraries whose constructors may not run, and `left` those that never matter. */
static Change lost_registration(const Trial *trial, const bool *lost, const bool *left) {
    EACH (library, trial->concerned) {
        if (!lost[(*library)->position] || !trial_member(trial, *library)->guarded ||
            !traits_has_constructor(trial->closure, *library))
            continue;
        Callees reached = process_reach(trial->arena, trial->process, *library, left);
        EACH (callee, reached)
            if (!left[callee->provider->position] && callee->provider != *library)
                return self_registration_change(*library, callee);
    }
    return (Change){0};
}

Change self_registration_before(const Trial *trial, const LateLoad *opened) {
    bool *absent = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (loaded, trial->closure->order)
        absent[(*loaded)->position] =
            !trial_can_see(trial, opened, *loaded) && !trial_member(trial, *loaded)->at_start;
    return lost_registration(trial, absent, absent);
}

Change pass_self_registration(Trial *trial, const Doubts *doubts) {
    (void)doubts;
    bool *left = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    bool *lost = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (loaded, trial->closure->order)
        lost[(*loaded)->position] = left[(*loaded)->position] = trial_has_left(trial, *loaded);

    /* A dropped entry cannot lean on a deferred library to bring it, since that may be absent. */
    for (size_t i = 0; i < trial->file->needs.len; i++) {
        const Loaded *library = trial->file->needs.at[i];
        if (library && trial_member(trial, trial->file)->verdicts[i].fate == FATE_GOES)
            lost[library->position] = !trial_is_early(trial, library);
    }
    return lost_registration(trial, lost, left);
}
