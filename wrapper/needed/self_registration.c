/*
 * What a library does before main, no symbol shows. But its constructor can only matter to the rest
 * of the process through the symbols that it takes from there. libglog's registers flags with
 * libgflags, so it stays; libcudart's calls only libc, so it goes. Destructors count too.
 */
#include "needed/passes.h"
#include "needed/traits.h"

/* Nobody notices a constructor that uses only what is never loaded without it. */
static Change self_registration_of(const Trial *trial, const Loaded *library, const bool *absent) {
    Callees reached = traits_has_constructor(trial->closure, library)
                          ? process_reach(trial->arena, trial->process, library, absent)
                          : (Callees){0};
    EACH (callee, reached) {
        if (absent[callee->provider->position] &&
            trial_member(trial, callee->provider)->loads <= trial_member(trial, library)->loads)
            continue;
        Change change = change_of(REASON_CONSTRUCTOR, NULL, callee->symbol, library);
        change.cause.other =
            callee->from_host ? "the program that loads it" : loaded_name(callee->provider);
        return change;
    }
    return (Change){0};
}

static Change first_among(const Trial *trial, LoadedList libraries, const bool *absent) {
    Change change = {0};
    EACH (library, libraries)
        if (!change.cause.reason && absent[(*library)->position] &&
            trial_member(trial, *library)->guarded)
            change = self_registration_of(trial, *library, absent);
    return change;
}

Change self_registration_before(const Trial *trial, const LateLoad *opened) {
    bool *absent = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    EACH (loaded, trial->closure->order)
        absent[(*loaded)->position] =
            !trial_can_see(trial, opened, *loaded) && !trial_member(trial, *loaded)->at_start;
    return first_among(trial, trial->concerned, absent);
}

/* A dropped entry cannot lean on a deferred library to bring its tree, since that may be absent. */
Change pass_self_registration(Trial *trial, const Doubts *doubts) {
    (void)doubts;
    bool *absent = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    LoadedList left = {0}, dropped = {0};
    EACH (loaded, trial->closure->order)
        absent[(*loaded)->position] = !trial_is_early(trial, *loaded);
    EACH (library, trial->concerned)
        if (trial_has_left(trial, *library))
            PUSH(trial->arena, &left, *library);
    EACH (user, trial->closure->order) {
        const Verdict *verdicts = trial->loads.len ? trial_member(trial, *user)->verdicts : NULL;
        for (size_t i = 0; verdicts && i < (*user)->needs.len; i++)
            if (verdicts[i].fate == FATE_GOES &&
                (*user == trial->file || trial_is_early(trial, *user)))
                PUSH(trial->arena, &dropped, (*user)->needs.at[i]);
    }

    Change change = first_among(trial, left, absent);
    if (change.cause.reason)
        return change;
    change = first_among(
        trial, process_tree(trial->arena, trial->process, dropped, (LoadedList){0}), absent);
    /* Keeping that entry is enough, and leaves the other deferred. */
    EACH (library, dropped)
        if (change.missed && *library &&
            (*library == change.missed ||
             process_leads_to(trial->process, *library, change.missed)))
            return (Change){change.cause, *library};
    return change;
}
