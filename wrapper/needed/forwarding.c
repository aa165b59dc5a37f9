/*
 * An object that calls dlsym can pass a call on with RTLD_NEXT, so the next definition of its
 * functions is used too. AddressSanitizer looks up the real crypt at start-up, and calls NULL if
 * libcrypt has left or comes later.
 */
#include "needed/passes.h"
#include "needed/traits.h"

/*
 * The run time answers a file's own dlsym from the libraries that it has loaded at start. But a
 * sanitizer that is linked in has done its lookups by then.
 */
static bool is_served_at_start(const Trial *trial, Binding call, Binding next) {
    Symbol interceptor =
        symbol_named(text_concat(trial->arena, "__interceptor_", call.definition->name), 0);
    if (next.provider && !symbol_find_default(loaded_symbols(call.provider), &interceptor))
        EACH (load, trial_member(trial, call.provider)->opens)
            if ((*load)->verdict->fate == FATE_AT_START && !(*load)->noted &&
                late_load_rank(trial, *load, next.provider) != SIZE_MAX)
                return true;
    return false;
}

/* In the process that host.c makes, the host ran before the plugin, and without its libraries. */
static bool is_hosts_own(const Trial *trial, Binding call) {
    const Closure *closure = trial->closure;
    return closure->search.linker && closure->subject->parent &&
           call.provider == closure->order.at[0];
}

Change forwarding_compare(const Trial *trial, const LateLoad *load, Binding call) {
    while (process_can_pass_on(call) && !is_hosts_own(trial, call)) {
        bool early = trial_is_early(trial, call.provider);
        if (!early && late_load_rank(trial, load, call.provider) == SIZE_MAX)
            break;
        Binding was = process_look_up(trial->process, call.provider, call.definition);
        Binding now = trial_look_up(trial, early ? NULL : load, call.provider, call.definition);
        /* MPICH defines cudaFree, and takes the real one from dlopen("libcudart.so"). */
        bool loads_it = early && was.provider && trial_member(trial, was.provider)->loads &&
                        traits_names_library(trial->closure, call.provider, was.provider);
        if (!process_is_same_definition(was, now) && !loads_it &&
            !is_served_at_start(trial, call, was)) {
            Change change = change_of(REASON_FORWARDED, call.provider, call.definition->name,
                                      was.provider ? was.provider : now.provider);
            change.missed = early ? change.missed : call.provider;
            return change;
        }
        call = was;
    }
    return (Change){0};
}

/* A file calls its own definitions with no relocation, and clang links interceptors into a program.
 */
static Change compare_own_definitions(const Trial *trial, const Doubts *doubts,
                                      const Loaded *file) {
    Change change = {0};
    if (doubts->names.words && process_can_forward(file))
        EACH (symbol, loaded_symbols(file)->all)
            if (!change.cause.reason && symbol->flags & SYMBOL_DEFINED &&
                doubts_may_have(doubts, symbol->hash))
                change = forwarding_compare(trial, NULL, (Binding){file, symbol});
    return change;
}

Change pass_forwarding(Trial *trial, const Doubts *doubts) {
    Change change = {0};
    for (size_t i = 0; i < doubts->all.len && !change.cause.reason; i++)
        change = forwarding_compare(trial, doubts->all.at[i].load, doubts->all.at[i].was);
    for (size_t i = 0; i < trial->process->roots.len && !change.cause.reason; i++)
        change = compare_own_definitions(trial, doubts, trial->process->roots.at[i]);
    return change;
}
