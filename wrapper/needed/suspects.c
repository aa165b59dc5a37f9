#include "loader/loader.h"
#include "needed/passes.h"

bool suspects_may_have(const Suspects *suspects, uint32_t hash) {
    return suspects->names.words && name_filter_passes(suspects->names, hash);
}

static void add_own_names(Arena *arena, const Loaded *library, Hashes *hashes) {
    PUSH(arena, hashes, symbol_hash(library->name));
    if (library->found.binary && library->found.binary->soname)
        PUSH(arena, hashes, symbol_hash(library->found.binary->soname));
}

/* The smaller of the two tables is looked up in the other. */
static void add_common_names(Arena *arena, const Loaded *a, const Loaded *b, Hashes *hashes) {
    if (!loaded_symbols(a) || !loaded_symbols(b) || (runtime_is_glibc(a) && runtime_is_glibc(b)))
        return;
    const Loaded *small = loaded_symbols(a)->all.len < loaded_symbols(b)->all.len ? a : b;
    const Loaded *large = small == a ? b : a;
    EACH (symbol, loaded_symbols(small)->all) {
        if (!(symbol->flags & SYMBOL_DEFINED) ||
            !symbol_table_has_hash(loaded_symbols(large), symbol->hash) ||
            symbol_is_linkers_own(symbol->name) || text_equal(symbol->name, symbol->version))
            continue;
        const Symbol *other = symbol_find_default(loaded_symbols(large), symbol);
        if (!other ||
            !process_is_same_definition((Binding){small, symbol}, (Binding){large, other}))
            PUSH(arena, hashes, symbol->hash);
    }
}

static Hashes suspect_names(const SimulatedProcess *sim, bool *any_moved) {
    Hashes hashes = {0};
    EACH (library, sim->concerned)
        if (!simulation_is_early(sim, *library)) {
            add_own_names(sim->arena, *library, &hashes);
            hashes_add_definitions(sim->arena, &hashes, loaded_symbols(*library));
        }
    *any_moved = hashes.len > 0;
    /* A library that another file has dropped may still be opened by name, and depend on these. */
    EACH (library, sim->closure->order)
        if (*any_moved && simulation_is_unloaded(sim, *library))
            add_own_names(sim->arena, *library, &hashes);

    size_t furthest = 0;
    for (size_t i = 0; i < sim->early.len; i++) {
        const Loaded *library = sim->early.at[i];
        if (library->position >= furthest) {
            furthest = library->position;
            continue;
        }
        if (!simulation_member(sim, library)->concerned)
            continue;
        *any_moved = true;
        for (size_t j = 0; j < i; j++)
            if (sim->early.at[j]->position > library->position)
                add_common_names(sim->arena, library, sim->early.at[j], &hashes);
    }
    return hashes;
}

static void add_user(const SimulatedProcess *sim, const Suspects *suspects, const Loaded *user,
                     const LateLoad *load, SuspectList *list) {
    if (!loaded_symbols(user))
        return;
    for (size_t i = 0; i < loaded_symbols(user)->references.len; i++) {
        const Symbol *reference = loaded_symbols(user)->references.at[i];
        if (!suspects_may_have(suspects, reference->hash))
            continue;
        CachedBinding bound = process_binding(sim->process, user, i);
        Suspect suspect = {user, load, reference, bound.binding, bound.sole};
        const LateLoad *stub = simulation_stub(sim, user, reference, suspect.was.provider);
        suspect.load = stub ? stub : load;
        if (suspect.was.provider)
            PUSH(sim->arena, list, suspect);
    }
}

void suspects_add_load(const SimulatedProcess *sim, const Suspects *suspects, const LateLoad *load,
                       SuspectList *list) {
    EACH (user, load->brought)
        add_user(sim, suspects, *user, load, list);
}

Suspects suspects_find(const SimulatedProcess *sim) {
    Suspects suspects = {0};
    Hashes hashes = suspect_names(sim, &suspects.any_moved);
    if (!hashes.len)
        return suspects;
    suspects.names = name_filter_of(sim->arena, hashes);

    EACH (user, sim->early)
        add_user(sim, &suspects, *user, NULL, &suspects.all);
    EACH (load, sim->loads)
        suspects_add_load(sim, &suspects, *load, &suspects.all);
    return suspects;
}
