/*
 * A file binds its deferred libraries in its first constructor. Its functions can run before that,
 * if another library's constructor calls them. A stub copes with such a call, but the address of a
 * variable is still null. This looks for the call, which is one of the obstacles.
 *
 * A library that needs the file is initialised after it. So the call has to go against the
 * DT_NEEDED entries: to a callback, to an interposed function, or to the file's copy of a template.
 */
#include "loader/loader.h"
#include "needed/passes.h"
#include "needed/traits.h"

typedef struct {
    SimulatedProcess *sim;
    References unbound; /* the imports that no stub serves until then */
    bool *reaches_file; /* for each position */
} EarlyCalls;

static References unbound_imports(const SimulatedProcess *sim, const LateLoad *load) {
    const uint32_t both_ways = SYMBOL_CALLED | SYMBOL_POINTED_TO;
    References unbound = {0};
    EACH (entry, load->verdict->taken) {
        const Symbol *import = *entry;
        /* At a link, a function whose address is taken is not called through its stub. */
        bool null_plt_slot =
            sim->closure->search.linker &&
            (import->flags & SYMBOL_ADDRESSED || (import->flags & both_ways) == both_ways);
        if (null_plt_slot || import->flags & SYMBOL_WEAK ||
            !import_is_function(import, binding_definition_in(sim->closure, load->library, import)))
            PUSH(sim->arena, &unbound, import);
    }
    return unbound;
}

static bool may_start_first(const SimulatedProcess *sim, const Loaded *loaded) {
    return loaded != sim->file && loaded->parent && loaded_symbols(loaded) &&
           !runtime_is_any(loaded) && !simulation_is_unloaded(sim, loaded) &&
           !process_leads_to(sim->process, loaded, sim->file);
}

/*
 * The file's copy of a template uses the same symbols as the caller's own copy, so the caller
 * imports them too.
 */
static bool shares_an_import(const EarlyCalls *search, const Loaded *caller) {
    EACH (import, search->unbound)
        EACH (reference, loaded_symbols(caller)->references)
            if ((*reference)->hash == (*import)->hash &&
                text_equal((*reference)->name, (*import)->name))
                return true;
    return false;
}

/*
 * A function that the caller imports from an object that can call the file. Unless `called` is
 * NULL, it must be in that map.
 */
static const Symbol *call_towards_file(const EarlyCalls *search, const Loaded *caller,
                                       const NameFilter *names, const Map *called) {
    const SimulatedProcess *sim = search->sim;
    const SymbolTable *symbols = loaded_symbols(caller);
    int shares = -1;
    EACH (entry, symbols->references) {
        const Symbol *reference = *entry;
        if ((names && !name_filter_passes(*names, reference->hash)) ||
            (called && !map_has(called, reference->name)))
            continue;
        Binding call =
            process_binding(sim->process, caller, (size_t)(entry - symbols->references.at)).binding;
        if (!call.provider || call.provider == caller ||
            !search->reaches_file[call.provider->position] ||
            !(call.definition->flags & SYMBOL_FUNCTION) ||
            process_is_runtime_symbol(sim->process, reference))
            continue;
        if (!symbol_is_inline_copy(reference))
            return reference;
        if (call.provider == sim->file && shares < 0)
            shares = shares_an_import(search, caller);
        if (call.provider == sim->file && shares)
            return reference;
    }
    return NULL;
}

/* Marks each library that calls one of the `callees`, and returns those. */
static LoadedList mark_callers(EarlyCalls *search, LoadedList callees) {
    SimulatedProcess *sim = search->sim;
    Hashes hashes = {0};
    EACH (callee, callees)
        hashes_add_definitions(sim->arena, &hashes, loaded_symbols(*callee));
    NameFilter names = name_filter_of(sim->arena, hashes);
    LoadedList callers = {0};
    EACH (caller, sim->closure->order)
        if (!search->reaches_file[(*caller)->position] && may_start_first(sim, *caller) &&
            call_towards_file(search, *caller, &names, NULL))
            PUSH(sim->arena, &callers, *caller);
    EACH (caller, callers)
        search->reaches_file[(*caller)->position] = true;
    return callers;
}

Cause early_calls_find(SimulatedProcess *sim, const LateLoad *load) {
    const Closure *closure = sim->closure;
    EarlyCalls search = {sim, .unbound = unbound_imports(sim, load)};
    if (!search.unbound.len)
        return (Cause){0};
    search.reaches_file = NEW_ARRAY(sim->arena, bool, closure->order.len);
    LoadedList callers = {0};
    EACH (loaded, closure->order) {
        search.reaches_file[(*loaded)->position] =
            *loaded == sim->file || process_leads_to(sim->process, *loaded, sim->file);
        if (search.reaches_file[(*loaded)->position])
            PUSH(sim->arena, &callers, *loaded);
    }
    while ((callers = mark_callers(&search, callers)).len) {
        EACH (caller, callers) {
            if (!traits_own_code(closure, *caller).constructors)
                continue;
            /* Where the machine code cannot be read, the symbol table has to do. */
            const Symbol *call = call_towards_file(
                &search, *caller, NULL, traits_calls(closure, *caller, FROM_CONSTRUCTORS));
            if (call)
                return (Cause){REASON_EARLY_CALL, loaded_name(*caller), search.unbound.at[0]->name,
                               .callee = call->name};
        }
    }
    return (Cause){0};
}
