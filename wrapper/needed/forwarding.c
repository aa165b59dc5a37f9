/*
 * An object that calls dlsym can pass a call on with RTLD_NEXT, so the next definition of its
 * functions is used too. AddressSanitizer looks up the real crypt at start-up, and calls NULL if
 * libcrypt has left or comes later.
 */
#include "needed/passes.h"
#include "needed/traits.h"

/*
 * The resolver answers a file's own dlsym from the libraries that it has loaded at start. But a
 * sanitizer that is linked in has done its lookups by then.
 */
static bool is_served_at_start(const SimulatedProcess *sim, Binding call, Binding next) {
    Symbol interceptor =
        symbol_named(text_concat(sim->arena, "__interceptor_", call.definition->name), 0);
    if (next.provider && !symbol_find_default(loaded_symbols(call.provider), &interceptor))
        EACH (load, simulation_member(sim, call.provider)->opens)
            if ((*load)->verdict->fate == FATE_AT_START && !(*load)->noted &&
                late_load_rank(sim, *load, next.provider) != SIZE_MAX)
                return true;
    return false;
}

/* In the process that host.c makes, the host ran before the plugin, and without its libraries. */
static bool is_hosts_own(const SimulatedProcess *sim, Binding call) {
    const Closure *closure = sim->closure;
    return closure->search.linker && closure->subject->parent &&
           call.provider == closure->order.at[0];
}

Change forwarding_compare(const SimulatedProcess *sim, const LateLoad *load, Binding call) {
    while (process_can_pass_on(call) && !is_hosts_own(sim, call)) {
        bool early = simulation_is_early(sim, call.provider);
        if (!early && late_load_rank(sim, load, call.provider) == SIZE_MAX)
            break;
        Binding was = process_look_up(sim->process, call.provider, call.definition);
        Binding now = simulation_look_up(sim, early ? NULL : load, call.provider, call.definition);
        /* MPICH defines cudaFree, and takes the real one from dlopen("libcudart.so"). */
        bool loads_it = early && was.provider && simulation_member(sim, was.provider)->loads &&
                        traits_names_library(sim->closure, call.provider, was.provider);
        if (!process_is_same_definition(was, now) && !loads_it &&
            !is_served_at_start(sim, call, was)) {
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
static Change compare_own_definitions(const SimulatedProcess *sim, const Suspects *suspects,
                                      const Loaded *file) {
    Change change = {0};
    if (suspects->names.words && process_can_forward(file))
        EACH (symbol, loaded_symbols(file)->all)
            if (!change.cause.reason && symbol->flags & SYMBOL_DEFINED &&
                suspects_may_have(suspects, symbol->hash))
                change = forwarding_compare(sim, NULL, (Binding){file, symbol});
    return change;
}

Change pass_forwarding(SimulatedProcess *sim, const Suspects *suspects) {
    Change change = {0};
    for (size_t i = 0; i < suspects->all.len && !change.cause.reason; i++)
        change = forwarding_compare(sim, suspects->all.at[i].load, suspects->all.at[i].was);
    for (size_t i = 0; i < sim->process->roots.len && !change.cause.reason; i++)
        change = compare_own_definitions(sim, suspects, sim->process->roots.at[i]);
    return change;
}
