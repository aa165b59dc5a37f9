#include "loader/loader.h"
#include "needed/needed.h"
#include "needed/passes.h"

typedef struct {
    const char *plugin;
    Target target;
    const Binary *library; /* NULL if it finds none */
} PluginEntry;

typedef VEC(PluginEntry) PluginEntries;

static void add_need(Plugins *plugins, const char *name, PluginEntry new) {
    if (!map_has(&plugins->needs, name))
        map_put(plugins->arena, &plugins->needs, text_copy(plugins->arena, name),
                NEW(plugins->arena, PluginEntries));
    PluginEntries *needs = map_get(&plugins->needs, name);
    EACH (need, *needs)
        if (need->library == new.library && target_equal(need->target, new.target))
            return;
    PUSH(plugins->arena, needs, new);
}

void plugins_add(Plugins *plugins, Arena *scratch, const Closure *closure) {
    char *path = text_copy(plugins->arena, closure->subject->found.path);
    Target target = closure->subject->found.binary->target;
    EACH (entry, closure->order) {
        const Loaded *user = *entry;
        if (user != closure->subject)
            add_need(plugins, user->name, (PluginEntry){path, target, user->found.binary});
        if (!loaded_symbols(user))
            continue;
        References unresolved = binding_unresolved(scratch, closure, user);
        EACH (reference, unresolved)
            map_add(plugins->arena, &plugins->imports, (*reference)->name, path);
        EACH (reference, loaded_symbols(user)->references)
            if (((*reference)->flags & (SYMBOL_WEAK | SYMBOL_DEFINED)) == SYMBOL_WEAK &&
                !binding_resolve(closure, user, *reference).provider)
                map_add(plugins->arena, &plugins->weak_imports, (*reference)->name, path);
    }
}

/* The loader reuses a library that the host has loaded, and does not search for it again. */
static Change lost_need(const Plugins *plugins, const SimulatedProcess *sim,
                        const Loaded *library) {
    const PluginEntries *needs = map_get(&plugins->needs, library->name);
    if (!needs || simulation_is_early(sim, library) || simulation_member(sim, library)->at_start)
        return (Change){0};
    const Binary *binary = library->found.binary;
    EACH (need, *needs)
        if (need->library != binary && target_equal(need->target, binary->target))
            return (Change){{REASON_PLUGIN_NEED, need->plugin, .library = library->name,
                             .detail = need->library ? "another" : "none"},
                            library};
    return (Change){0};
}

static Change lost_import(const Plugins *plugins, const SimulatedProcess *sim,
                          const Loaded *library) {
    /* libitm refers weakly to libgcc_s and libstdc++, only to serve a process that uses them. */
    bool weak_counts = !runtime_is_any(library);
    EACH (symbol, loaded_symbols(library)->all) {
        if (!(symbol->flags & SYMBOL_DEFINED))
            continue;
        const char *plugin = map_get(&plugins->imports, symbol->name);
        if (!plugin && weak_counts)
            plugin = map_get(&plugins->weak_imports, symbol->name);
        if (!plugin)
            continue;
        Binding was = process_look_up(sim->process, NULL, symbol);
        Binding now = simulation_look_up_in_main(sim, symbol);
        if (now.provider ? was.provider == library && !process_is_same_definition(was, now)
                         : !simulation_is_early(sim, library))
            return (Change){
                {REASON_PLUGIN_IMPORT, plugin, symbol->name, .library = loaded_name(library)},
                library};
    }
    return (Change){0};
}

Change pass_plugins(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    const Plugins *plugins = sim->plugins;
    Change change = {0};
    for (size_t i = 0; plugins && i < sim->concerned.len && !change.cause.reason; i++) {
        const Loaded *library = sim->concerned.at[i];
        /* Whatever loads a plugin has libc. */
        if (!loaded_symbols(library) || runtime_is_libc(library))
            continue;
        change = lost_import(plugins, sim, library);
        change = change.cause.reason ? change : lost_need(plugins, sim, library);
    }
    return change;
}
