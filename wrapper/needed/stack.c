/*
 * glibc makes the stack executable if any object asks for that at start-up. Since 2.41, it does not
 * do so for an object that dlopen loads. musl ignores the request.
 */
#include "needed/passes.h"

static bool asks(const Loaded *loaded) {
    return loaded->found.binary && loaded->found.binary->executable_stack;
}

Change pass_stack(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    EACH (loaded, sim->early)
        if (asks(*loaded) || sim->closure->search.platform->musl)
            return (Change){0};
    EACH (library, sim->concerned)
        if (asks(*library) && !simulation_is_unloaded(sim, *library))
            return change_of(REASON_DLOPEN_STACK, NULL, NULL, *library);
        else if (asks(*library) && simulation_member(sim, *library)->guarded)
            return change_of(REASON_STACK, NULL, NULL, *library);
    return (Change){0};
}
