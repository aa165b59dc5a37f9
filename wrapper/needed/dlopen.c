/* Finds libraries that the loader accepts at start-up, but that dlopen refuses. */
#include "needed/passes.h"
#include "needed/traits.h"

#include <elf.h>

/* glibc reserves about 1,600 bytes of static TLS for all dlopen calls together, and musl none. */
enum { STATIC_TLS_ROOM = 1024 };

Change pass_dlopen_flags(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    EACH (library, sim->concerned)
        if (simulation_member(sim, *library)->loads && (*library)->found.binary &&
            (*library)->found.binary->no_dlopen && !sim->closure->search.platform->musl)
            return change_of(REASON_NODLOPEN, NULL, NULL, *library);
    return (Change){0};
}

/*
 * The dlopened objects whose thread-local storage a dlopened object accesses by the initial-exec
 * model.
 */
static LoadedList static_tls_owners(const SimulatedProcess *sim) {
    LoadedList owners = {0};
    sim->process->walked.round++;
    EACH (user, sim->closure->order) {
        Indexes indexes = simulation_member(sim, *user)->loads
                              ? traits_static_tls(sim->closure, *user)
                              : (Indexes){0};
        EACH (index, indexes) {
            Symbols all = loaded_symbols(*user)->all;
            const Loaded *owner =
                *index < all.len && all.at[*index].flags & SYMBOL_LOOKED_UP
                    ? binding_resolve(sim->closure, *user, &all.at[*index]).provider
                    : *user;
            if (owner && !simulation_is_early(sim, owner) &&
                visited_add(&sim->process->walked, owner))
                PUSH(sim->arena, &owners, sim->closure->order.at[owner->position]);
        }
    }
    return owners;
}

/* The reserved static TLS has the alignment of the thread's initial block. */
static uint64_t strictest_alignment(const Loaded *owner) {
    return owner->found.binary->target.machine == EM_X86_64 ? 64 : 16;
}

Change pass_static_tls(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    bool musl = sim->closure->search.platform->musl;
    uint64_t room = musl ? 0 : STATIC_TLS_ROOM, total = 0;
    LoadedList owners = sim->loads.len ? static_tls_owners(sim) : (LoadedList){0};
    const Loaded *last = NULL;
    EACH (owner, owners) {
        if ((*owner)->found.binary->tls_size > room)
            return change_of(REASON_TLS, NULL, NULL, *owner);
        if ((*owner)->found.binary->tls_align > strictest_alignment(*owner))
            return change_of(REASON_TLS_ALIGNED, NULL, NULL, *owner);
        total += (*owner)->found.binary->tls_size;
        last = simulation_member(sim, *owner)->concerned ? *owner : last;
    }
    if (total <= room || !last)
        return (Change){0};
    Change change = change_of(REASON_TLS_TOGETHER, NULL, NULL, last);
    change.cause.other = loaded_name(owners.at[owners.at[0] == last]);
    return change;
}
